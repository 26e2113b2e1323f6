#include <counters/atomic.hpp>
#include <extremes/atomic.hpp>

#include "../in_parallel.hpp"

static_assert(!counters::is_supported_v<counters::op::sub, float>, "float was not kept");
static_assert(counters::is_supported_v<counters::op::add, int>, "sub is carried out as an add");

struct totals {
  int remaining = thread_count;
  float highest = -1;

  COUNTERS_HOST_DEVICE void work(int thread) {
    counters::store_sub(&remaining, 1, counters::order::relaxed);
    extremes::store_max(&highest, static_cast<float>(thread), extremes::order::relaxed);
  }
};

int main() {
  totals state;
  in_parallel(state);
  expect(state.remaining == 0, "every thread has counted down");
  expect(state.highest == thread_count - 1, "the last thread is the highest");
  std::printf("remaining %d, highest %g\n", state.remaining, static_cast<double>(state.highest));
}
