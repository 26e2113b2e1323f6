// The sources of a vector instruction, with the modifiers that pick a part of a register or another lane.
#pragma once

#include <span>

#include "isa/dpp.hpp"
#include "isa/formula.hpp"

namespace emulator {

/// The values of the sources, for one execution.
struct Fetched {
  Input inputs[most_sources];
  /// The lanes that write a result: the active ones, less any that DPP disables.
  u64 lanes;
  Values spare[most_sources], from_other_lanes;
};

class Sources {
 public:
  /// They start at operand `first`, and have these types.
  Sources(Instruction& instruction, std::size_t first, std::span<const Type> types);

  void fetch(const Wave& wave, Fetched& fetched) const;

  /// The item of `op_sel` after those of the sources.
  bool selects_high_result() const { return selects_high_result_; }

 private:
  std::vector<Operand> operands_;
  std::optional<LaneMap> dpp_;
  bool selects_high_result_;
};

/// Takes a modifier of SDWA, such as `src0_sel:BYTE_1`.
std::optional<Part> take_part(Instruction& instruction, const std::string& modifier);

}  // namespace emulator
