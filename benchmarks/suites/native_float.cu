// The native cells of floating-point numbers and their vectors.
#include <atomsmith/half.hpp>

#include "native.cuh"

namespace bench {

/// A bf16 counts exactly only up to 256, so about 128 of a cell's steps are 1 or -1 and the rest are 0.
template <class Pair>
struct AddHalves : Rule<Pair> {
  using Half = decltype(Pair::x);

  __host__ __device__ static Half step(u32 random, u32 updates_per_cell) {
    if ((random >> 1) % updates_per_cell >= 128) return Half(0.0f);
    return Half(random & 1 ? 1.0f : -1.0f);
  }
  __host__ __device__ static Pair operand(Draw draw) {
    const u64 random = draw.random();
    return {step(static_cast<u32>(random), draw.updates_per_cell),
            step(static_cast<u32>(random >> 32), draw.updates_per_cell)};
  }
  __host__ __device__ static Pair apply(Pair old, Pair operand) {
    return {Add<Half>::apply(old.x, operand.x), Add<Half>::apply(old.y, operand.y)};
  }
};

void run_suite() {
  native_operation<Add<float>, op::add, Spaces::global>("f32", "add");
  native_operation<Add<double>, op::add, Spaces::global>("f64", "add");
  native_exchange<float>("f32");
  native_store<AddHalves<__half2>, op::add, Spaces::global>("f16x2", "add");
  native_store<AddHalves<__nv_bfloat162>, op::add, Spaces::global>("bf16x2", "add");
  native_store<AddFloats<float2>, op::add, Spaces::global>("f32x2", "add");
  native_store<AddFloats<float4>, op::add, Spaces::global>("f32x4", "add");
}

}  // namespace bench
