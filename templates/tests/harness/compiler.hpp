// What lets one source be compiled for the host, for CUDA and for HIP.
#pragma once

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define SUITE_GPU 1
/// Marks code that runs on the platform under test.
#define SUITE_DEVICE __device__
#define SUITE_HOST_DEVICE __host__ __device__
/// On the host each thread is a block of its own.
#define SUITE_SHARED __shared__
#else
#define SUITE_GPU 0
#define SUITE_DEVICE
#define SUITE_HOST_DEVICE
#define SUITE_SHARED
#endif

namespace suite {

/// The bytes of any value of up to 16 bytes, with zeros above them.
using Bits = __uint128_t;

template <class T>
SUITE_HOST_DEVICE Bits bits_of(const T& value) {
  static_assert(sizeof(T) <= sizeof(Bits));
  Bits bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <class T>
SUITE_HOST_DEVICE T from_bits(Bits bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

#if SUITE_GPU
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
#endif

}  // namespace suite
