// Arithmetic on scalar registers, which hold one value for the whole wave. Many also set the flag SCC.
#include "isa/decode.hpp"
#include "isa/formula.hpp"
#include "isa/table.hpp"

namespace emulator {
namespace {

/// The destination keeps as many bits of the result as it has room for.
using Plain = u64 (*)(u64 a, u64 b);
using WithFlag = u64 (*)(u32 a, u32 b, bool& scc);

u64 with_carry(u64 wide, bool& scc) {
  scc = wide >> 32 != 0;
  return wide;
}

u64 with_overflow(i64 wide, bool& scc) {
  scc = wide != static_cast<i32>(wide);
  return wide;
}

u64 choose(bool takes_first, u32 a, u32 b, bool& scc) {
  scc = takes_first;
  return takes_first ? a : b;
}

template <int Shift>
u64 shift_and_add(u32 a, u32 b, bool& scc) {
  return with_carry((u64{a} << Shift) + b, scc);
}

int field_width(u64 position) { return unsigned_field(position, 16, 7); }

const Table<Plain> leaving_scc{
    {"mov_b32 mov_b64", [](u64 a, u64) { return a; }},
    {"movk_i32 sext_i32_i16", [](u64 a, u64) -> u64 { return i16(a); }},
    {"sext_i32_i8", [](u64 a, u64) -> u64 { return i8(a); }},
    {"add_u64", [](u64 a, u64 b) { return a + b; }},
    {"sub_u64", [](u64 a, u64 b) { return a - b; }},
    {"mul_i32 mul_u64", [](u64 a, u64 b) { return a * b; }},
    {"mulk_i32", [](u64 a, u64 b) { return a * i16(b); }},
    {"mul_hi_u32", [](u64 a, u64 b) { return u64{u32(a)} * u32(b) >> 32; }},
    {"mul_hi_i32", [](u64 a, u64 b) -> u64 { return i64{i32(a)} * i32(b) >> 32; }},
    {"brev_b32", [](u64 a, u64) -> u64 { return reversed(a); }},
    {"brev_b64", [](u64 a, u64) { return u64{reversed(a)} << 32 | reversed(a >> 32); }},
    {"bfm_b32", [](u64 count, u64 at) { return low_ones(count % 32) << at % 32; }},
    {"bfm_b64", [](u64 count, u64 at) { return low_ones(count % 64) << at % 64; }},
    {"ff1_i32_b32 ctz_i32_b32", [](u64 a, u64) -> u64 { return trailing_zeros(u32(a)); }},
    {"ff1_i32_b64 ctz_i32_b64", [](u64 a, u64) -> u64 { return trailing_zeros(a); }},
    {"flbit_i32_b32 clz_i32_u32", [](u64 a, u64) -> u64 { return leading_zeros(u32(a)); }},
    {"flbit_i32_b64 clz_i32_u64", [](u64 a, u64) -> u64 { return leading_zeros(a); }},
    {"flbit_i32 cls_i32", [](u64 a, u64) -> u64 { return leading_sign_bits(a); }},
    {"bitset0_b32", [](u64 a, u64 bit) { return a & ~(u64{1} << bit % 32); }},
    {"bitset0_b64", [](u64 a, u64 bit) { return a & ~(u64{1} << bit % 64); }},
    {"bitset1_b32", [](u64 a, u64 bit) { return a | u64{1} << bit % 32; }},
    {"bitset1_b64", [](u64 a, u64 bit) { return a | u64{1} << bit % 64; }},
    {"pack_ll_b32_b16", [](u64 a, u64 b) { return u16(a) | b << 16; }},
    {"pack_lh_b32_b16", [](u64 a, u64 b) { return u16(a) | b >> 16 << 16; }},
    {"pack_hl_b32_b16", [](u64 a, u64 b) { return u16(a >> 16) | b << 16; }},
    {"pack_hh_b32_b16", [](u64 a, u64 b) { return u16(a >> 16) | b >> 16 << 16; }},
};

/// SCC says whether the result is other than zero.
const Table<Plain> testing_result{
    {"not_b32 not_b64", [](u64 a, u64) { return ~a; }},
    {"and_b32 and_b64", [](u64 a, u64 b) { return a & b; }},
    {"or_b32 or_b64", [](u64 a, u64 b) { return a | b; }},
    {"xor_b32 xor_b64", [](u64 a, u64 b) { return a ^ b; }},
    {"nand_b32 nand_b64", [](u64 a, u64 b) { return ~(a & b); }},
    {"nor_b32 nor_b64", [](u64 a, u64 b) { return ~(a | b); }},
    {"xnor_b32 xnor_b64", [](u64 a, u64 b) { return ~(a ^ b); }},
    {"andn2_b32 andn2_b64 and_not1_b32 and_not1_b64", [](u64 a, u64 b) { return a & ~b; }},
    {"orn2_b32 orn2_b64 or_not1_b32 or_not1_b64", [](u64 a, u64 b) { return a | ~b; }},
    {"lshl_b32", [](u64 a, u64 count) { return a << count % 32; }},
    {"lshl_b64", [](u64 a, u64 count) { return a << count % 64; }},
    {"lshr_b32", [](u64 a, u64 count) -> u64 { return u32(a) >> count % 32; }},
    {"lshr_b64", [](u64 a, u64 count) { return a >> count % 64; }},
    {"ashr_i32", [](u64 a, u64 count) -> u64 { return i32(a) >> count % 32; }},
    {"ashr_i64", [](u64 a, u64 count) -> u64 { return i64(a) >> count % 64; }},
    {"bfe_u32", [](u64 a, u64 at) { return unsigned_field(u32(a), at % 32, field_width(at)); }},
    {"bfe_u64", [](u64 a, u64 at) { return unsigned_field(a, at % 64, field_width(at)); }},
    {"bfe_i32", [](u64 a, u64 at) -> u64 { return signed_field(i32(a), at % 32, field_width(at)); }},
    {"bfe_i64", [](u64 a, u64 at) -> u64 { return signed_field(a, at % 64, field_width(at)); }},
    {"bcnt1_i32_b32", [](u64 a, u64) -> u64 { return std::popcount(u32(a)); }},
    {"bcnt1_i32_b64", [](u64 a, u64) -> u64 { return std::popcount(a); }},
    {"abs_i32", [](u64 a, u64) -> u64 { return std::abs(i64{i32(a)}); }},
};

const Table<WithFlag> using_scc{
    {"add_u32 add_co_u32", [](u32 a, u32 b, bool& scc) { return with_carry(u64{a} + b, scc); }},
    {"sub_u32 sub_co_u32", [](u32 a, u32 b, bool& scc) { return with_carry(u64{a} - b, scc); }},
    {"addc_u32 add_co_ci_u32", [](u32 a, u32 b, bool& scc) { return with_carry(u64{a} + b + scc, scc); }},
    {"subb_u32 sub_co_ci_u32", [](u32 a, u32 b, bool& scc) { return with_carry(u64{a} - b - scc, scc); }},
    {"add_i32 add_co_i32", [](u32 a, u32 b, bool& scc) { return with_overflow(i64{i32(a)} + i32(b), scc); }},
    {"sub_i32 sub_co_i32", [](u32 a, u32 b, bool& scc) { return with_overflow(i64{i32(a)} - i32(b), scc); }},
    {"addk_i32 addk_co_i32",
     [](u32 a, u32 b, bool& scc) { return with_overflow(i64{i32(a)} + i16(b), scc); }},
    {"lshl1_add_u32", shift_and_add<1>},
    {"lshl2_add_u32", shift_and_add<2>},
    {"lshl3_add_u32", shift_and_add<3>},
    {"lshl4_add_u32", shift_and_add<4>},
    {"min_u32", [](u32 a, u32 b, bool& scc) { return choose(a < b, a, b, scc); }},
    {"max_u32", [](u32 a, u32 b, bool& scc) { return choose(a > b, a, b, scc); }},
    {"min_i32", [](u32 a, u32 b, bool& scc) { return choose(i32(a) < i32(b), a, b, scc); }},
    {"max_i32", [](u32 a, u32 b, bool& scc) { return choose(i32(a) > i32(b), a, b, scc); }},
};

/// Combines a mask with `exec`, and keeps the old `exec` in the destination.
Action save_exec(Plain formula, const Operand& to, const Operand& from) {
  return [=](Wave& wave) {
    const u64 old = wave.exec();
    wave.set_exec(formula(wave.scalar(from), old));
    wave.set_scalar(to, old);
    wave.scc = wave.exec() != 0;
  };
}

/// gfx12 has scalar forms of the instructions on floats.
Action compute_float(const Formula& formula, const Instruction& instruction) {
  std::vector<Operand> sources;
  for (int index = 0; index < formula.source_count; ++index) {
    const bool is_accumulator = index == 2 && contains(instruction.name, "fmac");
    sources.push_back(instruction.operand(is_accumulator ? 0 : index + 1).read_as(formula.sources[index]));
  }
  return [=, to = instruction.operand(0)](Wave& wave) {
    Values result;
    formula.compute(wave, sources, result, 1);
    wave.set_scalar(to, result.low[0]);
  };
}

}  // namespace

Action decode_scalar(Instruction& instruction) {
  std::string name = instruction.name;
  if (!(remove_prefix(name, "s_") || remove_prefix(name, "v_s_")) || instruction.operands.size() < 2)
    return {};
  if (const Formula* formula = float_formula(name)) return compute_float(*formula, instruction);

  const bool changes_in_place =
      name.starts_with("bitset") || name.starts_with("addk") || name.starts_with("mulk");
  const Operand to = instruction.operand(0);
  const Operand a = instruction.operand(changes_in_place ? 0 : 1).read_as(instruction.type());
  const Operand b = instruction.operands.back().read_as(instruction.type());

  if (name.starts_with("cselect_b"))
    return [=](Wave& wave) { wave.set_scalar(to, wave.scalar(wave.scc ? a : b)); };
  if (remove(name, "_saveexec")) {
    const Plain* formula = testing_result.find(name);
    return formula != nullptr ? save_exec(*formula, to, a) : Action();
  }
  if (const Plain* formula = leaving_scc.find(name)) {
    return [=](Wave& wave) { wave.set_scalar(to, (*formula)(wave.scalar(a), wave.scalar(b))); };
  }
  if (const Plain* formula = testing_result.find(name)) {
    return [=, kept = low_ones(name.ends_with("64") ? 64 : 32)](Wave& wave) {
      const u64 result = (*formula)(wave.scalar(a), wave.scalar(b)) & kept;
      wave.set_scalar(to, result);
      wave.scc = result != 0;
    };
  }
  if (const WithFlag* formula = using_scc.find(name)) {
    return [=](Wave& wave) { wave.set_scalar(to, (*formula)(wave.scalar(a), wave.scalar(b), wave.scc)); };
  }
  return {};
}

}  // namespace emulator
