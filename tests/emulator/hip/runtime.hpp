// What the stand-ins for HIP's functions share. There is one device. It does a stream's work at once, in the
// calling thread, unless the stream is being captured into a graph.
#pragma once

#include <hip/hip_runtime_api.h>

#include <functional>
#include <mutex>

#include "basics.hpp"

namespace emulator {

/// Held throughout each call, so host threads take turns.
std::mutex& runtime_mutex();

/// Keeps an error for `hipGetLastError`.
hipError_t remember(hipError_t status);
/// Stops the device until `take_fault`.
void record_fault(const Fault& fault);
/// `hipErrorLaunchFailure` after a fault.
hipError_t device_status();

/// The frame of each of HIP's functions.
template <class Body>
hipError_t call(Body body) {
  const std::lock_guard held(runtime_mutex());
  try {
    return remember(body());
  } catch (const Fault& fault) {
    record_fault(fault);
    return remember(device_status());
  }
}

hipError_t submit(hipStream_t stream, std::function<void()> work);
bool is_capturing(hipStream_t stream);
/// Fails, and spoils the capture, if one is under way that forbids this thread to allocate or wait.
hipError_t check_against_captures();

/// The width of a wave in the program's kernels.
int lanes_of_program();

}  // namespace emulator
