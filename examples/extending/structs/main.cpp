#include <cmath>
#include <mylib/atomic.hpp>

#include "../in_parallel.hpp"

struct summary {
  my::box bounds{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  my::moments sample{};
  mylib::lock_table<1> locks{};

  MYLIB_HOST_DEVICE void work(int thread) {
    const auto x = static_cast<float>(thread);
    // Six updates, and no lock.
    mylib::reduce_enclose(&bounds, {{x, -x, 2 * x}, {x, -x, 2 * x}});
    // The three fields must change together, and no processor has atomics of 12 bytes.
    mylib::atomic_ref(sample, locks).reduce_merge({1, x, 0});
  }
};

int main() {
  summary state;
  in_parallel(state);
  const my::box& box = state.bounds;
  expect(box.low[0] == 0 && box.low[1] == -63 && box.low[2] == 0, "the lower corner");
  expect(box.high[0] == 63 && box.high[1] == 0 && box.high[2] == 126, "the upper corner");
  const float variance = state.sample.m2 / state.sample.count;
  expect(state.sample.count == thread_count && std::fabs(variance - 341.25F) < 0.01F, "the variance");
  std::printf("height %.0f, mean %.1f, variance %.0f\n", box.high[2], state.sample.mean, variance);
}
