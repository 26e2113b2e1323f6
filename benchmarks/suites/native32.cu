// The native cells of 32-bit integers.
#include "native.cuh"

void bench::run_suite() {
  constexpr Spaces both = Spaces::global_and_shared;
  native_integer<u32, both>("u32");
  native_operation<Sub<u32>, op::sub, both>("u32", "sub");
  native_operation<IncWrap, op::inc_wrap, both>("u32", "inc_wrap");
  native_operation<DecWrap, op::dec_wrap, both>("u32", "dec_wrap");
  native_integer<i32, both>("i32");
  native_operation<Sub<i32>, op::sub, both>("i32", "sub");
}
