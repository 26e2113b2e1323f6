// The state of a wavefront, and how operands are read from it and written to it.
#pragma once

#include <array>
#include <vector>

#include "emulator.hpp"
#include "isa/instruction.hpp"

namespace emulator {

inline constexpr int most_lanes = 64;

/// One vector register.
struct alignas(64) Row : std::array<u32, most_lanes> {};

/// A value of up to 64 bits for each lane.
struct Values {
  Row low, high;

  template <class T>
  void set(int lane, T value) {
    low[lane] = static_cast<u32>(to_bits(value));
    if constexpr (sizeof(T) == 8) high[lane] = static_cast<u32>(to_bits(value) >> 32);
  }
};

/// A view of `Values`, or of the registers themselves.
struct Input {
  const u32* low;
  const u32* high;

  template <class T>
  T get(int lane) const {
    return from_bits<T>(sizeof(T) == 8 ? low[lane] | u64{high[lane]} << 32 : low[lane]);
  }
};

/// What the waves of a workgroup share.
struct Block {
  std::vector<u8> shared;
  /// A barrier does not wait for waves that have ended.
  int running_waves = 0;
  int at_barrier = 0;
  u64 barriers_passed = 0;

  void open_barrier_if_full() {
    if (at_barrier < running_waves) return;
    at_barrier = 0;
    ++barriers_passed;
  }
};

struct Wave {
  enum class State { running, sleeping, at_barrier, ended };

  int width = 0;
  State state = State::running;
  /// While an instruction runs, this is already the address of the next.
  u64 pc = 0;
  std::array<u32, sgpr::count> scalars{};
  bool scc = false;
  std::vector<Row> vectors;
  /// What `s_set_gpr_idx_on` adds to the register numbers of a `v_mov_b32`.
  int source_index = 0, destination_index = 0;

  Block* block = nullptr;
  /// The count of `barriers_passed` at which this wave may go on.
  u64 awaited_barrier = 0;
  /// Each lane's stack, one after another.
  std::vector<u8> stacks;
  u32 stack_bytes = 0;

  u64 clock = 0;
  /// The lane that an atomic serves first.
  int favoured_lane = 0;
  Counts* counts = nullptr;

  u64 all_lanes() const { return low_ones(width); }
  u64 mask_in(int first) const { return read_at<u64>(&scalars[first]) & all_lanes(); }
  u64 exec() const { return mask_in(sgpr::exec); }
  void set_exec(u64 lanes) {
    scalars[sgpr::exec] = static_cast<u32>(lanes);
    if (width == 64) scalars[sgpr::exec + 1] = static_cast<u32>(lanes >> 32);
  }

  u64 scalar(const Operand& source) const {
    if (source.kind != Operand::Kind::scalar) return source.kind == Operand::Kind::scc ? scc : source.value;
    return source.registers == 1 ? scalars[source.first] : read_at<u64>(&scalars[source.first]);
  }

  void set_scalar(const Operand& destination, u64 value) {
    if (destination.first == sgpr::null) return;
    scalars[destination.first] = static_cast<u32>(value);
    if (destination.registers > 1) scalars[destination.first + 1] = static_cast<u32>(value >> 32);
  }

  /// One lane's value, whether or not it is active, and with no modifiers.
  u64 in_lane(const Operand& source, int lane) const {
    if (source.kind != Operand::Kind::vector) return scalar(source);
    const u64 low = vectors[source.first][lane];
    return source.registers == 1 ? low : low | u64{vectors[source.first + 1][lane]} << 32;
  }

  /// Every lane's value. The result points into `spare`, unless the registers hold it as it is.
  Input read(const Operand& source, Values& spare) const;
  void write(const Operand& destination, const Values& values, u64 lanes);
};

inline bool has_lane(u64 lanes, int lane) { return (lanes >> lane & 1) != 0; }

template <class Visit>
void for_each_lane(u64 lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// All ones in each lane of the mask, and zero in the others.
void spread_mask(u64 lanes, Row& flags);
/// The lanes whose flag is not zero.
u64 gather_mask(const Row& flags, int width);

}  // namespace emulator
