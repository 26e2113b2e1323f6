// The device's global memory. It lies in the host's, so a device pointer is a host pointer.
#pragma once

#include <optional>

#include "basics.hpp"

namespace emulator {

struct Allocation {
  u64 start = 0;
  u64 size = 0;
  /// No two allocations of a process have the same.
  u32 id = 0;

  bool holds(u64 address, u64 bytes) const {
    return address - start < size && bytes <= size - (address - start);
  }
};

/// Filled with garbage, and padded to whole words, since an atomic on a byte reaches its whole word. The
/// result is null if the device has no room.
u8* allocate(std::size_t bytes);
/// Whether that was the start of an allocation.
bool release(void* memory);
std::optional<Allocation> allocation_at(u64 address);

/// Throws a `Fault` unless one allocation holds all the bytes.
u8* in_global_memory(u64 address, std::size_t bytes);

struct Releaser {
  void operator()(u8* memory) const { release(memory); }
};

}  // namespace emulator
