#include <mylib/atomic.hpp>

#include "../in_parallel.hpp"

// What a type borrows is as fast as it is for the type that stores it.
static_assert(mylib::is_native_v<mylib::op::add, my::fixed, mylib::target::sm_90>);

constexpr int one = 1 << 16;

struct totals {
  my::fixed sum{0};
  my::fixed product{one};
  // A GPU updates a byte through its aligned word, so the whole word must be ours.
  alignas(4) my::float8 largest[4]{};

  MYLIB_HOST_DEVICE void work(int thread) {
    mylib::store_add(&sum, my::fixed{one / 4});
    if (thread < 4) mylib::fetch_mul(&product, my::fixed{one + (one / 2)});
    const auto bits = static_cast<unsigned char>(my::to_float8(static_cast<float>(thread)));
    mylib::fetch_max(&largest[0], my::float8{bits});
  }
};

int main() {
  totals state;
  in_parallel(state);
  expect(state.sum.raw == 16 * one, "64 quarters are 16");
  expect(state.product.raw == one * 81 / 16, "1.5 to the fourth is 81/16");
  expect(my::to_float(state.largest[0].bits) == 64, "63 rounds to 64");
  std::printf("sum %g, product %g, largest %g\n", state.sum.raw / double{one},
              state.product.raw / double{one}, static_cast<double>(my::to_float(state.largest[0].bits)));
}
