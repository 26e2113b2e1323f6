#include "isa/address.hpp"

namespace emulator {

std::optional<Space> remove_space(std::string& name) {
  if (remove_prefix(name, "ds_")) return Space::ds;
  if (remove_prefix(name, "global_")) return Space::global;
  if (remove_prefix(name, "flat_")) return Space::flat;
  if (remove_prefix(name, "scratch_")) return Space::scratch;
  if (remove_prefix(name, "buffer_")) return Space::buffer;
  return std::nullopt;
}

Address::Address(Instruction& instruction, Space space, bool returns)
    : space_(space),
      in_lane_(instruction.operand(returns || space == Space::buffer ? 1 : 0)),
      offset_(instruction.take_number("offset")) {
  if (space != Space::ds && space != Space::flat) base_ = instruction.operands.back();
  if (space == Space::buffer) instruction.take("offen");
}

void Address::outside(const char* what, u32 address, std::size_t bytes, std::size_t size) {
  throw Fault("an access of " + std::to_string(bytes) + " bytes at offset " + std::to_string(address) +
              " is outside " + what + " of " + std::to_string(size) + " bytes");
}

}  // namespace emulator
