// The part of harness/platform.hpp in which the CUDA and HIP runtimes differ only by their prefix.
// The one source that includes this defines `RUNTIME(name)` first, and the three functions below after it.
#pragma once

#include <chrono>

#include "harness/platform.hpp"

namespace suite {
namespace {

/// Fills in what is known of GPU 0.
void describe_gpu(Platform& gpu);
RUNTIME(Error_t) allocate_pinned(void** memory, std::size_t bytes);
RUNTIME(Error_t) release_pinned(void* memory);

constexpr std::chrono::seconds longest_kernel{20};

void require(RUNTIME(Error_t) status) {
  if (status != RUNTIME(Success)) fault(RUNTIME(GetErrorString)(status));
}

Platform query() {
  Platform gpu{true, false, false, false, 0, 0};
  int devices = 0;
  if (RUNTIME(GetDeviceCount)(&devices) != RUNTIME(Success) || devices == 0) return gpu;
#if defined(SUITE_FAST_MATH)
  gpu.has_fast_math = true;
#endif
  gpu.is_present = true;
  describe_gpu(gpu);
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
  require(pinned ? allocate_pinned(&memory, padded) : RUNTIME(Malloc)(&memory, padded));
  zero_bytes(memory, padded);
  finish();
  return memory;
}

// Destructors call this, so an error is left for the next call to report.
void release(void* memory, bool pinned) {
  static_cast<void>(pinned ? release_pinned(memory) : RUNTIME(Free)(memory));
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
