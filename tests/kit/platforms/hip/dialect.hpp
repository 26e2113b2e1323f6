#pragma once

#include <hip/hip_runtime.h>

#include "platforms/kernels/dialect.hpp"

namespace suite {

/// HIP 5.2's `__syncthreads` calls a function that newer device libraries no longer have.
__device__ inline void sync_block() {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
#else
  __syncthreads();
#endif
}

}  // namespace suite
