#include "isa/sources.hpp"

namespace emulator {

std::optional<Part> take_part(Instruction& instruction, const std::string& modifier) {
  const auto name = instruction.take(modifier);
  if (!name) return std::nullopt;
  if (*name == "DWORD") return Part{};
  const int bits = name->starts_with("BYTE") ? 8 : 16;
  return Part{bits * (name->back() - '0'), bits};
}

Sources::Sources(Instruction& instruction, std::size_t first, std::span<const Type> types)
    : dpp_(take_dpp(instruction)) {
  const std::vector<int> is_high = instruction.take_list("op_sel");
  for (std::size_t index = 0; index < types.size(); ++index) {
    Operand operand = instruction.operand(first + index).read_as(types[index]);
    if (is_high[index]) operand.part = high_half;
    if (const auto part = take_part(instruction, "src" + std::to_string(index) + "_sel"))
      operand.part = *part;
    operands_.push_back(operand);
  }
  selects_high_result_ = is_high[types.size()];
}

void Sources::fetch(const Wave& wave, Fetched& fetched) const {
  for (std::size_t index = 0; index < operands_.size(); ++index) {
    fetched.inputs[index] = wave.read(operands_[index], fetched.spare[index]);
  }
  fetched.lanes = wave.exec();
  if (!dpp_) return;
  Values& moved = fetched.from_other_lanes;
  fetched.lanes = dpp_->gather(fetched.inputs[0], moved, fetched.lanes);
  fetched.inputs[0] = {moved.low.data(), moved.high.data()};
}

}  // namespace emulator
