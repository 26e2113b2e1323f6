// Lanes that read another lane's register. DPP lets an ordinary instruction do so for its first source.
#pragma once

#include <optional>

#include "isa/wave.hpp"

namespace emulator {

/// Lanes form rows of 16, and each row has four banks of 4.
inline constexpr int row_size = 16;

struct LaneMap {
  /// The source is beyond the end of the row or the wave.
  static constexpr int outside = -1;
  /// AMD's manuals do not say what the lane reads, so it reads garbage.
  static constexpr int unspecified = -2;

  /// For each lane, the lane that it reads.
  std::array<int, most_lanes> sources{};
  /// The lanes that `row_mask` and `bank_mask` allow to write.
  u64 enabled = ~u64{0};
  /// `bound_ctrl`: a lane whose source is outside or inactive reads zero. Otherwise it does not write.
  bool reads_zero = false;
  /// `fi`: inactive lanes can be read.
  bool reads_inactive = false;

  /// Returns the lanes that go on to write a result.
  u64 gather(Input from, Values& to, u64 active) const;
};

/// Takes the instruction's DPP modifiers, if it has any.
std::optional<LaneMap> take_dpp(Instruction& instruction);

}  // namespace emulator
