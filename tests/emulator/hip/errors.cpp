// HIP's errors, and the emulator's faults.
#include <utility>

#include "emulator.hpp"
#include "hip/runtime.hpp"

namespace emulator {
namespace {

thread_local hipError_t last_error = hipSuccess;

std::string& first_fault() {
  static auto* const text = new std::string;
  return *text;
}

}  // namespace

std::mutex& runtime_mutex() {
  static std::mutex mutex;
  return mutex;
}

hipError_t remember(hipError_t status) {
  if (status != hipSuccess) last_error = status;
  return status;
}

void record_fault(const Fault& fault) {
  if (first_fault().empty()) first_fault() = fault.what();
}

hipError_t device_status() { return first_fault().empty() ? hipSuccess : hipErrorLaunchFailure; }

std::string take_fault() {
  const std::lock_guard held(runtime_mutex());
  last_error = hipSuccess;
  return std::exchange(first_fault(), {});
}

/// A chip's runtime aborts the process at a fault, so a program that ignores errors must not pass either.
[[gnu::destructor]] static void fail_after_a_fault() {
  if (first_fault().empty()) return;
  std::fflush(stdout);
  std::fprintf(stderr, "emulator: %s\n", first_fault().c_str());
  std::_Exit(1);
}

}  // namespace emulator

using namespace emulator;

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

const char* hipGetErrorString(hipError_t status) {
  switch (status) {
    case hipSuccess: return "no error";
    case hipErrorLaunchFailure: return first_fault().c_str();
    case hipErrorOutOfMemory: return "out of memory";
    case hipErrorInvalidConfiguration: return "invalid configuration argument";
    case hipErrorInvalidDevice: return "invalid device ordinal";
    case hipErrorStreamCaptureUnsupported: return "operation not permitted when stream is capturing";
    case hipErrorStreamCaptureInvalidated: return "operation failed due to a previous error during capture";
    default: return "invalid argument";
  }
}
