#include "isa/decode.hpp"

namespace emulator {
namespace {

/// Every access takes effect at once and in order, so waits, hints and cache operations have nothing to do.
bool has_no_effect(const std::string& name) {
  for (const char* prefix : {"s_nop", "v_nop", "s_wait", "s_delay_alu", "s_clause", "s_setprio",
                             "s_inst_prefetch", "s_set_inst_prefetch", "s_dcache_", "buffer_inv", "buffer_wb",
                             "buffer_gl0_inv", "buffer_gl1_inv", "global_inv", "global_wb"}) {
    if (name.starts_with(prefix)) return true;
  }
  return false;
}

Decoded decode_one(Instruction instruction) {
  Decoded decoded;
  for (const Operand& operand : instruction.operands) {
    if (operand.kind != Operand::Kind::vector) continue;
    decoded.vector_registers =
        std::max<std::size_t>(decoded.vector_registers, operand.first + operand.registers);
  }
  for (const char* cache_policy : {"glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"})
    instruction.take(cache_policy);

  for (const auto family : {decode_load_or_store, decode_atomic}) {
    if (!decoded.run) decoded.run = family(instruction);
  }
  decoded.accesses_memory = decoded.run != nullptr;
  for (const auto family :
       {decode_control, decode_comparison, decode_scalar, decode_cross_lane, decode_packed, decode_vector}) {
    if (!decoded.run) decoded.run = family(instruction);
  }
  if (!decoded.run) unknown("the instruction " + instruction.name);
  if (!instruction.modifiers.empty()) unknown("the modifier " + instruction.modifiers.begin()->first);
  return decoded;
}

/// The two halves of a `v_dual_` instruction both read before either writes.
Action both_at_once(Action first, int first_destination, Action second) {
  return [=](Wave& wave) {
    Row& destination = wave.vectors[first_destination];
    Row other = destination;
    first(wave);
    std::swap(destination, other);
    second(wave);
    destination = other;
  };
}

}  // namespace

Decoded decode(std::string_view text, u32 first_word, int generation) {
  if (has_no_effect(std::string(text.substr(0, text.find(' '))))) return {[](Wave&) {}};
  const auto parsed = [&](std::string_view part) {
    Instruction instruction = parse(part);
    remove(instruction.name, "dual_");
    instruction.first_word = first_word;
    instruction.generation = generation;
    return instruction;
  };
  const std::string_view separator = " :: ";
  const std::size_t middle = text.find(separator);
  if (middle == text.npos) return decode_one(parsed(text));

  const Instruction left = parsed(text.substr(0, middle));
  const Decoded first = decode_one(left), second = decode_one(parsed(text.substr(middle + separator.size())));
  return {both_at_once(first.run, left.operand(0).first, second.run), false,
          std::max(first.vector_registers, second.vector_registers)};
}

}  // namespace emulator
