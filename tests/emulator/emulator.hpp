// What a HIP program can ask of the emulator, beyond HIP's own functions. docs/testing.md describes the
// emulator.
#pragma once

#include <cstdint>
#include <string>

namespace emulator {

/// Sums over all waves. An instruction counts once, however many lanes run it, and so does a wait or an
/// `s_nop`.
struct Counts {
  std::uint64_t waves = 0;
  std::uint64_t instructions = 0;
  /// `ds_bpermute`, `ds_permute` and `ds_swizzle`, which go through the hardware of shared memory.
  std::uint64_t permutes = 0;
  std::uint64_t atomics = 0;
  /// The same atomics, counted once for each active lane.
  std::uint64_t lane_atomics = 0;
};

/// What the kernels have executed since the last call.
Counts take_counts();

/// Why a kernel was stopped, or nothing. After a fault the device refuses all work, until this is called.
std::string take_fault();

/// Each starts as the environment variable ATOMSMITH_EMULATOR_NAME, if that is set, and may change between
/// launches.
struct Settings {
  /// Decides the order of the waves, and of the lanes within an atomic.
  std::uint64_t seed = 1;
  /// A launch that executes more instructions than this is taken to hang.
  std::uint64_t limit = 1'000'000'000;
  /// Compute units, each with room for 2,048 threads.
  std::uint64_t processors = 4;
  /// If not 0, each launch prints its counts.
  std::uint64_t count = 0;
};

Settings& settings();

}  // namespace emulator
