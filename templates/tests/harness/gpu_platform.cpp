#include <chrono>

#include "harness/compiler.hpp"
#include "harness/platform.hpp"

// The two runtimes differ in little but the prefix.
#if defined(__HIP__)
#define RUNTIME(name) hip##name
#else
#include <cuda_runtime.h>
#define RUNTIME(name) cuda##name
#endif

namespace suite {
namespace {

constexpr std::chrono::seconds longest_kernel{20};

void require(RUNTIME(Error_t) status) {
  if (status != RUNTIME(Success)) fault(RUNTIME(GetErrorString)(status));
}

#if !defined(__HIP__) && !defined(SUITE_HIP_TABLE)
__global__ void empty_kernel() {}

bool was_compiled_for_clusters() {
  cudaFuncAttributes attributes;
  require(cudaFuncGetAttributes(&attributes, empty_kernel));
  return attributes.ptxVersion >= 90;
}
#else
bool was_compiled_for_clusters() { return false; }
#endif

Platform query() {
  Platform gpu{true, false, false, false, 0, 0};
  int devices = 0;
  if (RUNTIME(GetDeviceCount)(&devices) != RUNTIME(Success) || devices == 0) return gpu;
#if defined(__HIP__)
  hipDeviceProp_t properties;
  require(hipGetDeviceProperties(&properties, 0));
#else
  cudaDeviceProp properties;
  require(cudaGetDeviceProperties(&properties, 0));
#endif
#if defined(SUITE_FAST_MATH)
  gpu.has_fast_math = true;
#endif
  gpu.is_present = true;
  gpu.has_clusters = was_compiled_for_clusters();
  gpu.lanes = properties.warpSize;
  gpu.processors = properties.multiProcessorCount;
  return gpu;
}

}  // namespace

const Platform& platform() {
  static const Platform gpu = query();
  return gpu;
}

void* allocate(std::size_t bytes, bool pinned) {
  const std::size_t padded = (bytes + 3) / 4 * 4;
  void* memory = nullptr;
#if defined(__HIP__)
  require(pinned ? hipHostMalloc(&memory, padded, hipHostMallocCoherent) : hipMalloc(&memory, padded));
#else
  require(pinned ? cudaMallocHost(&memory, padded) : cudaMalloc(&memory, padded));
#endif
  zero_bytes(memory, padded);
  finish();
  return memory;
}

// Destructors call this, so an error is left for the next call to report.
void release(void* memory, bool pinned) {
#if defined(__HIP__)
  static_cast<void>(pinned ? hipHostFree(memory) : hipFree(memory));
#else
  static_cast<void>(pinned ? cudaFreeHost(memory) : cudaFree(memory));
#endif
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  require(RUNTIME(Memcpy)(to, from, bytes, RUNTIME(MemcpyDefault)));
}

void zero_bytes(void* memory, std::size_t bytes) { require(RUNTIME(Memset)(memory, 0, bytes)); }

void finish() {
  require(RUNTIME(GetLastError)());
  const auto deadline = std::chrono::steady_clock::now() + longest_kernel;
  RUNTIME(Error_t) status;
  while ((status = RUNTIME(StreamQuery)(nullptr)) == RUNTIME(ErrorNotReady)) {
    if (std::chrono::steady_clock::now() > deadline) fault("the kernel did not end");
  }
  require(status);
  static_cast<void>(RUNTIME(GetLastError)());  // HIP remembers "not ready" as an error.
}

}  // namespace suite
