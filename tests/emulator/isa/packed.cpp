// Instructions on pairs: two 16-bit values in a register, or two 32-bit values in two registers.
#include "isa/decode.hpp"
#include "isa/formula.hpp"

namespace emulator {
namespace {

/// One item of a pair, as an operand of its own.
Operand item_of(const Operand& pair, Type type, bool is_high) {
  Operand item = pair.read_as(type);
  if (type.bits == 16) {
    item.part = is_high ? high_half : low_half;
  } else if (item.kind == Operand::Kind::constant) {
    item.value >>= is_high ? 32 : 0;
  } else {
    item.first += is_high;
    item.registers = 1;
  }
  return item;
}

/// For one item of the result, the items of the sources that `selector` and `negation` name.
std::vector<Operand> take_items(Instruction& instruction, const Formula& formula, const char* selector,
                                bool usually_high, const char* negation) {
  const std::vector<int> is_high = instruction.take_list(selector, usually_high),
                         is_negated = instruction.take_list(negation);
  std::vector<Operand> items;
  for (int index = 0; index < formula.source_count; ++index) {
    items.push_back(item_of(instruction.operand(index + 1), formula.sources[index], is_high[index]));
    items.back().negated = is_negated[index];
  }
  return items;
}

Action compute_pair(const Operand& to, const Formula& formula, std::vector<Operand> low,
                    std::vector<Operand> high) {
  return [=](Wave& wave) {
    Values result, upper;
    formula.compute(wave, low, result, wave.width);
    formula.compute(wave, high, upper, wave.width);
    if (formula.result.bits == 32) {
      result.high = upper.low;
    } else {
      for (int lane = 0; lane < wave.width; ++lane) result.low[lane] |= upper.low[lane] << 16;
    }
    wave.write(to, result, wave.exec());
  };
}

/// A fused multiply-add in `float`. `op_sel_hi` says which sources have 16 bits, and `op_sel` which half
/// those are.
Action mixed_fma(Instruction& instruction) {
  const std::vector<int> is_high = instruction.take_list("op_sel"),
                         is_half = instruction.take_list("op_sel_hi");
  std::vector<Operand> sources;
  for (int index = 0; index < 3; ++index) {
    const Operand& source = instruction.operand(index + 1);
    sources.push_back(is_half[index] ? item_of(source, type_of<f16>, is_high[index])
                                     : source.read_as(type_of<f32>));
  }
  Operand to = instruction.operand(0);
  if (instruction.type().bits == 16) to.part = contains(instruction.name, "mixhi") ? high_half : low_half;
  to.keeps_rest = true;
  return [=](Wave& wave) {
    Values spare[3], result;
    Input inputs[3];
    for (int index = 0; index < 3; ++index) inputs[index] = wave.read(sources[index], spare[index]);
    for (int lane = 0; lane < wave.width; ++lane) {
      const auto source = [&](int index) {
        return is_half[index] ? f32(inputs[index].get<f16>(lane)) : inputs[index].get<f32>(lane);
      };
      const f32 sum = std::fma(source(0), source(1), source(2));
      result.low[lane] = to.part.bits == 16 ? to_bits(f16(sum)) : to_bits(sum);
    }
    wave.write(to, result, wave.exec());
  };
}

}  // namespace

Action decode_packed(Instruction& instruction) {
  std::string name = instruction.name;
  if (name == "v_fma_mix_f32" || name == "v_fma_mixlo_f16" || name == "v_fma_mixhi_f16")
    return mixed_fma(instruction);
  if (!remove_prefix(name, "v_pk_") || contains(name, "fmac")) return {};
  const Formula* const formula = formula_of(instruction.take_flag("clamp") ? name + "+clamp" : name);
  if (formula == nullptr) return {};

  if (name == "mov_b32") {
    // It takes one item from each of its two sources.
    const std::vector<int> is_high = instruction.take_list("op_sel");
    instruction.take("op_sel_hi");
    return compute_pair(instruction.operand(0), *formula,
                        {item_of(instruction.operand(1), type_of<u32>, is_high[0])},
                        {item_of(instruction.operand(2), type_of<u32>, is_high[1])});
  }
  return compute_pair(instruction.operand(0), *formula,
                      take_items(instruction, *formula, "op_sel", false, "neg_lo"),
                      take_items(instruction, *formula, "op_sel_hi", true, "neg_hi"));
}

}  // namespace emulator
