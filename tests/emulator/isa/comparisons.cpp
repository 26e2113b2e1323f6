// Comparisons. A scalar one sets SCC, and a vector one makes a mask of lanes, which `v_cmpx` also puts in
// `exec`.
#include "isa/decode.hpp"
#include "isa/sources.hpp"
#include "isa/table.hpp"

namespace emulator {
namespace {

/// A relation is the set of outcomes for which it holds.
enum Outcome : u32 { less = 1, equal = 2, greater = 4, unordered = 8 };

const Table<u32> relations{
    {"lt", less},
    {"le", less | equal},
    {"eq", equal},
    {"ge", greater | equal},
    {"gt", greater},
    {"lg ne", less | greater},
    {"o", less | equal | greater},
    {"u", unordered},
    {"nlt", unordered | greater | equal},
    {"nle", unordered | greater},
    {"neq", unordered | less | greater},
    {"nge", unordered | less},
    {"ngt", unordered | less | equal},
    {"nlg", unordered | equal},
};

template <class T>
constexpr auto outcome = [](T a, T b) -> u32 {
  const u32 ordered = (a < b) * less | (a == b) * equal | (a > b) * greater;
  return ordered != 0 ? ordered : unordered;
};

/// The bits of `classes` stand for a signalling NaN, a quiet NaN, and then from -infinity through the normal
/// and subnormal numbers and the two zeros to +infinity.
template <class T, int MantissaBits>
constexpr auto is_in_class = [](T value, u32 classes) -> u32 {
  constexpr int exponent_bits = 8 * sizeof(T) - 1 - MantissaBits;
  const u64 bits = to_bits(value), mantissa = unsigned_field(bits, 0, MantissaBits);
  const u64 exponent = unsigned_field(bits, MantissaBits, exponent_bits);
  const bool is_special = exponent == low_ones(exponent_bits), is_negative = bits >> (8 * sizeof(T) - 1);
  if (is_special && mantissa != 0) return classes >> (mantissa >> (MantissaBits - 1)) & 1;
  const int magnitude = is_special ? 3 : exponent != 0 ? 2 : mantissa != 0 ? 1 : 0;
  return classes >> (is_negative ? 5 - magnitude : 6 + magnitude) & 1;
};

const Table<Formula> outcomes{
    {"i16", outcome<i16>}, {"u16", outcome<u16>}, {"f16", outcome<f16>},
    {"i32", outcome<i32>}, {"u32", outcome<u32>}, {"f32", outcome<f32>},
    {"i64", outcome<i64>}, {"u64", outcome<u64>}, {"f64", outcome<f64>},
};

const Table<Formula> class_tests{
    {"f16", is_in_class<f16, 10>},
    {"f32", is_in_class<f32, 23>},
    {"f64", is_in_class<f64, 52>},
};

Action compare_scalars(const Instruction& instruction, const Formula& formula, u32 relation) {
  const Operand a = instruction.operand(0).read_as(formula.sources[0]);
  Operand b = instruction.operand(1).read_as(formula.sources[1]);
  if (instruction.name.starts_with("s_cmpk") && instruction.type().kind == 'i') b.value = i16(b.value);
  return [=](Wave& wave) {
    const auto left = std::bit_cast<std::array<u32, 2>>(wave.scalar(a));
    const auto right = std::bit_cast<std::array<u32, 2>>(wave.scalar(b));
    const Input inputs[] = {{&left[0], &left[1]}, {&right[0], &right[1]}};
    Values result;
    formula.apply(inputs, result, 1);
    wave.scc = (result.low[0] & relation) != 0;
  };
}

Action compare_lanes(Instruction& instruction, const Formula& formula, u32 relation) {
  // From gfx10 on, `v_cmpx` has no other destination than `exec`.
  const bool has_destination = instruction.operands.size() == 3,
             sets_exec = instruction.name.starts_with("v_cmpx");
  const Sources sources(instruction, has_destination, std::span(formula.sources).first(2));
  return [=, to = instruction.operand(0)](Wave& wave) {
    Fetched fetched;
    sources.fetch(wave, fetched);
    Values result;
    formula.apply(fetched.inputs, result, wave.width);
    for (int lane = 0; lane < wave.width; ++lane) result.low[lane] &= relation;
    const u64 lanes = gather_mask(result.low, wave.width) & fetched.lanes;
    if (has_destination) wave.set_scalar(to, lanes);
    if (sets_exec) wave.set_exec(lanes);
  };
}

Action test_bit(const Instruction& instruction) {
  const Type type = instruction.type();
  const bool wanted = instruction.name.starts_with("s_bitcmp1");
  return [=, bits = instruction.operand(0).read_as(type), index = instruction.operand(1)](Wave& wave) {
    wave.scc = (wave.scalar(bits) >> wave.scalar(index) % type.bits & 1) == wanted;
  };
}

}  // namespace

Action decode_comparison(Instruction& instruction) {
  const std::string& name = instruction.name;
  if (name.starts_with("s_bitcmp")) return test_bit(instruction);
  if (!name.starts_with("s_cmp") && !name.starts_with("v_cmp")) return {};

  // As in `v_cmp_lt_f32`.
  const std::size_t start = name.find('_', 2) + 1, end = name.rfind('_');
  const std::string relation_name = name.substr(start, end - start), type = name.substr(end + 1);
  if (relation_name == "class") return compare_lanes(instruction, *class_tests.find(type), 1);
  const u32* const relation = relations.find(relation_name);
  const Formula* const formula = outcomes.find(type);
  if (relation == nullptr || formula == nullptr) return {};
  return name[0] == 's' ? compare_scalars(instruction, *formula, *relation)
                        : compare_lanes(instruction, *formula, *relation);
}

}  // namespace emulator
