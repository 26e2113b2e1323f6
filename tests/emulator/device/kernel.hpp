// What a code object says of a kernel. LLVM's "User Guide for AMDGPU Backend" defines both records.
#pragma once

#include <vector>

#include "basics.hpp"

namespace emulator {

/// From the metadata.
struct Kernel {
  struct Argument {
    u32 offset = 0;
    u32 size = 0;
    /// It starts with `hidden_` if the runtime supplies the value.
    std::string kind;
  };

  std::string name;
  std::vector<Argument> arguments;
  u32 most_threads = 0;
  u32 vector_registers = 0;
  u32 accumulators = 0;
  int lanes = 0;
};

/// The symbol `NAME.kd`, which the chip reads to start a wave.
struct KernelDescriptor {
  u32 shared_bytes;
  u32 stack_bytes;
  u32 argument_bytes;
  u32 reserved;
  /// From the descriptor to the first instruction.
  i64 entry_offset;
  u32 more_reserved[5];
  u32 resources3;
  u32 resources1;
  u32 resources2;
  u16 properties;
  u16 preloaded_arguments;
  u32 last_reserved;

  /// The values that a kernel can ask for in its first scalar registers, in their order there.
  enum Request { stack_descriptor, dispatch_packet, queue, arguments, dispatch_id, flat_scratch, stack_size };

  bool requests(Request what) const { return (properties >> what & 1) != 0; }
  bool has_dynamic_stack() const { return (properties >> 11 & 1) != 0; }
  bool rounds_to_nearest_and_keeps_subnormals() const { return (resources1 >> 12 & 0xFF) == 0xF0; }
  int requested_registers() const { return resources2 >> 1 & 31; }
  bool requests_block_index(int axis) const { return (resources2 >> (7 + axis) & 1) != 0; }
};

static_assert(sizeof(KernelDescriptor) == 64);

}  // namespace emulator
