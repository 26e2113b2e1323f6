#include <cmath>
#include <mylib/atomic.hpp>

#include "../in_parallel.hpp"

struct totals {
  mylib::atomic<unsigned> residue{0};
  double log_sum = -HUGE_VAL;

  MYLIB_HOST_DEVICE void work(int /*thread*/) {
    residue.fetch_add_mod(999999);
    // exp(-1000) is zero as a double, so this sum is only possible in logarithms.
    mylib::store_log_add_exp(&log_sum, -1000.0, mylib::order::relaxed);
  }
};

int main() {
  totals state;
  in_parallel(state);
  expect(state.residue.load() == 999999U * thread_count % 1000003, "the sum modulo the prime");
  expect(std::fabs(state.log_sum - (std::log(thread_count) - 1000)) < 1e-9, "the sum of probabilities");
  std::printf("residue %u, log sum %.4f\n", state.residue.load(), state.log_sum);
}
