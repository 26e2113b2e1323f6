// The native cells of floating-point numbers and their vectors.
#include <atomsmith/half.hpp>

#include "harness/packed_rules.cuh"
#include "native.cuh"

void bench::run_suite() {
  native_operation<Add<float>, op::add, Spaces::global>("f32", "add");
  native_operation<Add<double>, op::add, Spaces::global>("f64", "add");
  native_exchange<float>("f32");
  native_store<AddHalves<__half2>, op::add, Spaces::global>("f16x2", "add");
  native_store<AddHalves<__nv_bfloat162>, op::add, Spaces::global>("bf16x2", "add");
  native_store<AddFloat2, op::add, Spaces::global>("f32x2", "add");
  native_store<AddFloat4, op::add, Spaces::global>("f32x4", "add");
}
