// Runs a launch to its end. The waves take short turns, in an order that the seed decides.
#pragma once

#include "device/launch.hpp"

namespace emulator {

/// Adds to `counts`. A `Fault` says what went wrong, at which instruction and in which kernel.
void run_to_end(const Launch& launch, Counts& counts);

}  // namespace emulator
