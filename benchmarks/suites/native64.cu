// The native cells of 64- and 128-bit integers.
#include "native.cuh"

void bench::run_suite() {
  native_integer<u64, Spaces::global>("u64");
  native_integer<i64, Spaces::global>("i64");
  native_exchange<u128>("u128");
  native_compare_exchange<u128>("u128");
}
