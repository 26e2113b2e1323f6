// Where each lane of a memory instruction points. An access outside its allocation is a fault.
#pragma once

#include "device/allocations.hpp"
#include "isa/wave.hpp"

namespace emulator {

/// The word with which the instruction's name starts. clang uses `buffer` only for the stack, before gfx942
/// and gfx11.
enum class Space { ds, global, flat, scratch, buffer };

/// Takes that word from the name, if it is there.
std::optional<Space> remove_space(std::string& name);

class Address {
 public:
  /// If the instruction `returns` a value, that is its first operand.
  Address(Instruction& instruction, Space space, bool returns);

  u8* find(Wave& wave, int lane, std::size_t bytes, i64 further = 0) const {
    const u64 base = space_ == Space::buffer ? wave.scalar(base_) / wave.width : wave.scalar(base_);
    const u64 address = base + wave.in_lane(in_lane_, lane) + offset_ + further;
    const u64 aperture = space_ == Space::flat ? address >> 32 << 32 : 0;
    if (space_ == Space::ds || aperture == shared_aperture) return in_shared(wave, address, bytes);
    if (space_ == Space::scratch || space_ == Space::buffer || aperture == private_aperture) {
      return in_stack(wave, lane, address, bytes);
    }
    return in_global_memory(address, bytes);
  }

  bool is_on_stack(const Wave& wave, const u8* place) const {
    return place >= wave.stacks.data() && place < wave.stacks.data() + wave.stacks.size();
  }

 private:
  [[noreturn]] static void outside(const char* what, u32 address, std::size_t bytes, std::size_t size);

  static u8* in_shared(Wave& wave, u32 address, std::size_t bytes) {
    std::vector<u8>& shared = wave.block->shared;
    if (address + bytes > shared.size()) outside("the block's shared memory", address, bytes, shared.size());
    return &shared[address];
  }

  static u8* in_stack(Wave& wave, int lane, u32 address, std::size_t bytes) {
    if (address + bytes > wave.stack_bytes) outside("the lane's stack", address, bytes, wave.stack_bytes);
    return &wave.stacks[std::size_t{wave.stack_bytes} * lane + address];
  }

  Space space_;
  Operand base_, in_lane_;
  i64 offset_;
};

}  // namespace emulator
