// A thread's position on an NVIDIA GPU.
#pragma once

#include "../contract.hpp"

namespace atomsmith::detail::cuda {

#if defined(__NVPTX__) && !defined(__CUDA__)
// Outside CUDA there is no `threadIdx`.
using launch = no_launch;
#else
struct launch {
  static ATOMSMITH_DETAIL_FN unsigned lanes() { return 32; }
  static ATOMSMITH_DETAIL_FN unsigned thread() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static ATOMSMITH_DETAIL_FN unsigned threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static ATOMSMITH_DETAIL_FN size_t block() {
    return (size_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static ATOMSMITH_DETAIL_FN size_t blocks() { return size_t{gridDim.x} * gridDim.y * gridDim.z; }
  static ATOMSMITH_DETAIL_FN void sync_block() { __syncthreads(); }
  static ATOMSMITH_DETAIL_FN unsigned sync_block_and_count() { return static_cast<unsigned>(__syncthreads_count(1)); }
};
#endif

}  // namespace atomsmith::detail::cuda
