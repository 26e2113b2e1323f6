#include <cmath>
#include <mylib/atomic.hpp>

#include "../in_parallel.hpp"

struct totals {
  mylib::atomic<unsigned> residue{0};
  double length = 0;

  MYLIB_HOST_DEVICE void work(int /*thread*/) {
    residue.fetch_add_mod(999999);
    // The square of this is infinite as a double.
    mylib::store_hypot(&length, 1e200, mylib::order::relaxed);
  }
};

int main() {
  totals state;
  in_parallel(state);
  expect(state.residue.load() == 999999U * thread_count % 1000003, "the sum modulo the prime");
  expect(std::fabs(state.length / 8e200 - 1) < 1e-12, "the length");
  std::printf("residue %u, length %g\n", state.residue.load(), state.length);
}
