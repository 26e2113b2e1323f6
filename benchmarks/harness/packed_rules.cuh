// Addition on the vendor's vector types, component by component.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "rules.hpp"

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

struct AddFloat2 : Rule<float2> {
  __host__ __device__ static float2 operand(Draw draw) {
    const u64 random = draw.random();
    return {small_step(random), small_step(random >> 2)};
  }
  __host__ __device__ static float2 apply(float2 old, float2 operand) {
    return {old.x + operand.x, old.y + operand.y};
  }
};

struct AddFloat4 : Rule<float4> {
  __host__ __device__ static float4 operand(Draw draw) {
    const u64 random = draw.random();
    return {small_step(random), small_step(random >> 2), small_step(random >> 4), small_step(random >> 6)};
  }
  __host__ __device__ static float4 apply(float4 old, float4 operand) {
    return {old.x + operand.x, old.y + operand.y, old.z + operand.z, old.w + operand.w};
  }
};

}  // namespace bench
