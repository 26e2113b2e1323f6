#include <cuda_runtime.h>

#define RUNTIME(name) cuda##name
#include "platforms/kernels/runtime.hpp"

namespace suite {
namespace {

__global__ void empty_kernel() {}

bool was_compiled_for_clusters() {
  cudaFuncAttributes attributes;
  require(cudaFuncGetAttributes(&attributes, empty_kernel));
  return attributes.ptxVersion >= 90;
}

void describe_gpu(Platform& gpu) {
  cudaDeviceProp properties;
  require(cudaGetDeviceProperties(&properties, 0));
  gpu.has_clusters = was_compiled_for_clusters();
  gpu.lanes = properties.warpSize;
  gpu.processors = properties.multiProcessorCount;
}

cudaError_t allocate_pinned(void** memory, std::size_t bytes) { return cudaMallocHost(memory, bytes); }

cudaError_t release_pinned(void* memory) { return cudaFreeHost(memory); }

}  // namespace
}  // namespace suite
