// Vector instructions in which each lane computes its own result.
#include "isa/decode.hpp"
#include "isa/sources.hpp"
#include "isa/table.hpp"

namespace emulator {
namespace {

/// On gfx9, a 16-bit result clears the upper half of its register, except in these instructions.
bool keeps_other_half(const Instruction& instruction) {
  if (instruction.generation > 9) return true;
  for (const char* prefix : {"v_mad_u16", "v_mad_i16", "v_fma_f16", "v_div_fixup_f16", "v_add_i16",
                             "v_sub_i16", "v_min3", "v_max3", "v_med3"}) {
    if (instruction.name.starts_with(prefix)) return true;
  }
  return false;
}

Operand take_destination(Instruction& instruction, Type result, const Sources& sources) {
  Operand to = instruction.operand(0);
  if (const auto part = take_part(instruction, "dst_sel")) {
    const std::string rest = instruction.take("dst_unused").value_or("");
    if (rest == "UNUSED_SEXT") unknown(rest);
    to.part = *part;
    to.keeps_rest = rest == "UNUSED_PRESERVE";
  } else if (result.bits == 16) {
    if (to.part.bits == 32) to.part = sources.selects_high_result() ? high_half : low_half;
    to.keeps_rest = keeps_other_half(instruction);
  }
  return to;
}

Action compute(Instruction& instruction, const Formula& formula) {
  if (contains(instruction.name, "mac_")) instruction.operands.push_back(instruction.operand(0));
  const Sources sources(instruction, 1, std::span(formula.sources).first(formula.source_count));
  const bool clamps =
      formula.result.kind == 'f' && formula.result.bits == 32 && instruction.take_flag("clamp");
  return [=, to = take_destination(instruction, formula.result, sources)](Wave& wave) {
    Fetched fetched;
    sources.fetch(wave, fetched);
    Values result;
    formula.apply(fetched.inputs, result, wave.width);
    for (int lane = 0; clamps && lane < wave.width; ++lane) {
      result.set(lane, least(greatest(from_bits<f32>(result.low[lane]), 0.0F), 1.0F));
    }
    wave.write(to, result, fetched.lanes);
  };
}

/// The mask that follows the sources. A `v_dual_cndmask` does not spell its `vcc`.
Operand mask_at(const Instruction& instruction, std::size_t index) {
  return index < instruction.operands.size() ? instruction.operand(index) : parse("mask vcc_lo").operand(0);
}

Action choose_by_mask(Instruction& instruction) {
  const Type type{'f', instruction.type().bits};
  const Sources sources(instruction, 1, std::array{type, type});
  return [=, mask = mask_at(instruction, 3), to = take_destination(instruction, type, sources)](Wave& wave) {
    Fetched fetched;
    sources.fetch(wave, fetched);
    Row flags;
    spread_mask(wave.scalar(mask), flags);
    const u32 *if_clear = fetched.inputs[0].low, *if_set = fetched.inputs[1].low;
    Values result;
    for (int lane = 0; lane < most_lanes; ++lane)
      result.low[lane] = (if_set[lane] & flags[lane]) | (if_clear[lane] & ~flags[lane]);
    wave.write(to, result, fetched.lanes);
  };
}

/// The upper half of the result is not zero if there is a carry or a borrow.
const Table<Formula> carrying{
    {"add_co_u32 addc_co_u32 add_co_ci_u32",
     [](u32 a, u32 b, u32 carry) { return u64{a} + b + (carry & 1); }},
    {"sub_co_u32 subb_co_u32 sub_co_ci_u32",
     [](u32 a, u32 b, u32 borrow) { return u64{a} - b - (borrow & 1); }},
    {"subrev_co_u32 subbrev_co_u32 subrev_co_ci_u32",
     [](u32 a, u32 b, u32 borrow) { return u64{b} - a - (borrow & 1); }},
};

Action add_with_carry(Instruction& instruction, const Formula& formula) {
  const Sources sources(instruction, 2, std::span(formula.sources).first(2));
  const Operand to = take_destination(instruction, type_of<u32>, sources), carry_out = instruction.operand(1);
  const Operand carry_in = instruction.operands.size() > 4 ? instruction.operand(4) : Operand{};
  return [=](Wave& wave) {
    Fetched fetched;
    sources.fetch(wave, fetched);
    Row carries;
    spread_mask(wave.scalar(carry_in), carries);
    fetched.inputs[2] = {carries.data(), nullptr};
    Values result;
    formula.apply(fetched.inputs, result, wave.width);
    wave.write(to, result, fetched.lanes);
    wave.set_scalar(carry_out, gather_mask(result.high, wave.width) & fetched.lanes);
  };
}

/// These have a mask as a second destination. clang reads only that of `div_scale`, and only in `div_fmas`,
/// which here ignores it. So the mask is garbage.
const Table<Formula> with_unused_mask{
    {"mad_u64_u32 mad_co_u64_u32", [](u32 a, u32 b, u64 c) { return u64{a} * b + c; }},
    {"mad_i64_i32 mad_co_i64_i32", [](i32 a, i32 b, i64 c) { return u64(i64{a} * b) + c; }},
    {"div_scale_f32", [](f32 a, f32, f32) { return a; }},
    {"div_scale_f64", [](f64 a, f64, f64) { return a; }},
};

Action compute_and_spoil_mask(Instruction& instruction, const Formula& formula) {
  const Operand mask = instruction.operand(1);
  instruction.operands.erase(instruction.operands.begin() + 1);
  return [mask, run = compute(instruction, formula)](Wave& wave) {
    run(wave);
    wave.set_scalar(mask, (u64{garbage} << 32 | garbage) & wave.exec());
  };
}

/// A move between registers whose numbers are computed, as for an array that is kept in registers.
void move_indexed(Wave& wave, Operand to, u32 to_index, const Operand& from, u32 from_index) {
  const std::size_t registers = wave.vectors.size();
  const bool from_vector = from.kind == Operand::Kind::vector;
  if (u64{to_index} + to.first >= registers || (from_vector && u64{from_index} + from.first >= registers)) {
    throw Fault("an index beyond the wave's registers");
  }
  Values values;
  values.low.fill(static_cast<u32>(wave.scalar(from)));
  if (from_vector) values.low = wave.vectors[from.first + from_index];
  to.first += to_index;
  wave.write(to, values, wave.exec());
}

Action decode_move(Instruction& instruction, const std::string& name) {
  const Operand to = instruction.operand(0), from = instruction.operand(1).read_as(type_of<u32>);
  if (name == "movreld_b32")
    return [=](Wave& wave) { move_indexed(wave, to, wave.scalars[sgpr::m0], from, 0); };
  if (name == "movrels_b32")
    return [=](Wave& wave) { move_indexed(wave, to, 0, from, wave.scalars[sgpr::m0]); };
  if (name == "mov_b32") {
    return [=, move = compute(instruction, *formula_of(name))](Wave& wave) {
      if (wave.destination_index == 0 && wave.source_index == 0) return move(wave);
      move_indexed(wave, to, wave.destination_index, from, wave.source_index);
    };
  }
  if (name != "swap_b32") return {};
  return [=](Wave& wave) {
    for_each_lane(wave.exec(),
                  [&](int lane) { std::swap(wave.vectors[to.first][lane], wave.vectors[from.first][lane]); });
  };
}

/// The number of bits of a mask's lower or upper half that lie below the lane's own, plus the second source.
Action count_lower_lanes(Instruction& instruction, int shift) {
  const Sources sources(instruction, 1, std::array{type_of<u32>, type_of<u32>});
  return [=, to = instruction.operand(0)](Wave& wave) {
    Fetched fetched;
    sources.fetch(wave, fetched);
    Values result;
    for (int lane = 0; lane < wave.width; ++lane) {
      const u32 below = static_cast<u32>(low_ones(lane) >> shift);
      result.low[lane] = std::popcount(fetched.inputs[0].low[lane] & below) + fetched.inputs[1].low[lane];
    }
    wave.write(to, result, fetched.lanes);
  };
}

}  // namespace

Action decode_vector(Instruction& instruction) {
  std::string name = instruction.name;
  if (!remove_prefix(name, "v_") || instruction.operands.size() < 2) return {};
  if (Action move = decode_move(instruction, name)) return move;
  if (name.starts_with("cndmask_b")) return choose_by_mask(instruction);
  if (name == "mbcnt_lo_u32_b32") return count_lower_lanes(instruction, 0);
  if (name == "mbcnt_hi_u32_b32") return count_lower_lanes(instruction, 32);
  if (const Formula* formula = carrying.find(name)) return add_with_carry(instruction, *formula);
  if (const Formula* formula = with_unused_mask.find(name))
    return compute_and_spoil_mask(instruction, *formula);
  if (formula_of(name + "+clamp") != nullptr && instruction.take_flag("clamp")) name += "+clamp";
  const Formula* const formula = formula_of(name);
  return formula != nullptr ? compute(instruction, *formula) : Action();
}

}  // namespace emulator
