// For cases in which the emulator must stop a kernel.
#pragma once

#include "../../scenarios/scenario.hpp"
#include "emulator.hpp"

namespace suite {

template <class Function, class... Arguments>
__global__ void call_in_kernel(Function function, Arguments... arguments) {
  function(arguments...);
}

/// Runs `function(arguments...)` in one block, and expects a fault whose reason contains `wanted`.
template <class Function, class... Arguments>
void expect_fault(const std::string& wanted, unsigned threads, Function function, Arguments... arguments) {
  const std::uint64_t usual_limit = emulator::settings().limit;
  emulator::settings().limit = 2'000'000;
  call_in_kernel<<<1, threads>>>(function, arguments...);
  emulator::settings().limit = usual_limit;
  check(hipDeviceSynchronize() == hipErrorLaunchFailure, "the launch fails with: " + wanted);
  const std::string fault = emulator::take_fault();
  check(fault.substr(0, fault.find(';')).find(wanted) != fault.npos,
        "wanted '" + wanted + "', got '" + fault + "'");
}

}  // namespace suite
