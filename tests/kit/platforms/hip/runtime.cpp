#include <hip/hip_runtime.h>

#define RUNTIME(name) hip##name
#include "platforms/kernels/runtime.hpp"

namespace suite {
namespace {

void describe_gpu(Platform& gpu) {
  hipDeviceProp_t properties;
  require(hipGetDeviceProperties(&properties, 0));
  gpu.lanes = properties.warpSize;
  gpu.processors = properties.multiProcessorCount;
}

hipError_t allocate_pinned(void** memory, std::size_t bytes) {
  return hipHostMalloc(memory, bytes, hipHostMallocCoherent);
}

hipError_t release_pinned(void* memory) { return hipHostFree(memory); }

}  // namespace
}  // namespace suite
