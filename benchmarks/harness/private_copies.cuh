// A sum by hand, for so few keys that each block keeps all of them in shared memory.
#pragma once

#include <algorithm>

#include "checks.cuh"
#include "patterns.hpp"

namespace bench {

template <class Visit>
__device__ void stream_through(const ArraysOf<float>& arrays, Visit visit) {
  for (u32 i = thread_index(); i < arrays.updates / 4; i += gridDim.x * blockDim.x) {
    const uint4 keys = __ldcs(reinterpret_cast<const uint4*>(arrays.keys) + i);
    const float4 values = __ldcs(reinterpret_cast<const float4*>(arrays.operands) + i);
    visit(keys.x, values.x);
    visit(keys.y, values.y);
    visit(keys.z, values.z);
    visit(keys.w, values.w);
  }
}

/// `copies` is a power of two. With one copy, the keys must be a multiple of four.
static __global__ void __launch_bounds__(1024) add_in_table(ArraysOf<float> arrays, u32 copies) {
  extern __shared__ float4 quads[];
  float* const table = &quads->x;
  for (u32 i = threadIdx.x; i < arrays.cell_count * copies; i += blockDim.x) table[i] = 0;
  __syncthreads();
  float* const own = table + (threadIdx.x & (copies - 1));
  stream_through(arrays, [&](u32 key, float value) { atomicAdd(own + key * copies, value); });
  __syncthreads();
#if __CUDA_ARCH__ >= 900
  if (copies == 1) {
    auto* const out = reinterpret_cast<float4*>(arrays.cells);
    for (u32 i = threadIdx.x; i < arrays.cell_count / 4; i += blockDim.x) atomicAdd(out + i, quads[i]);
    return;
  }
#endif
  for (u32 cell = threadIdx.x; cell < arrays.cell_count; cell += blockDim.x) {
    float total = 0;
    for (u32 copy = 0; copy < copies; ++copy) total += table[cell * copies + ((cell + copy) & (copies - 1))];
    atomicAdd(arrays.cells + cell, total);
  }
}

inline void launch_private_copies(const Arrays& arrays) {
  const u32 copies = std::clamp(16 * kilo / arrays.cell_count, 1U, 32U);
  const u32 bytes = arrays.cell_count * copies * sizeof(float);
  check(cudaFuncSetAttribute(add_in_table, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  add_in_table<<<multiprocessors() * (bytes <= 64 * kilo ? 2 : 1), 1024, bytes>>>(arrays.as<float>(), copies);
}

}  // namespace bench
