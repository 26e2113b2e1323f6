// Atomic updates of global and shared memory. The active lanes take their turns one after another.
#include "isa/address.hpp"
#include "isa/decode.hpp"
#include "isa/table.hpp"

namespace emulator {
namespace {

/// The new value of the cell. Only a compare-and-swap has a `second` operand.
using Update = u64 (*)(u64 old, u64 operand, u64 second);

template <class T>
u64 add(u64 old, u64 operand, u64 = 0) {
  return to_bits<T>(from_bits<T>(old) + from_bits<T>(operand));
}

template <class T>
u64 minimum(u64 old, u64 operand, u64) {
  return to_bits(least(from_bits<T>(old), from_bits<T>(operand)));
}

template <class T>
u64 maximum(u64 old, u64 operand, u64) {
  return to_bits(greatest(from_bits<T>(old), from_bits<T>(operand)));
}

/// A bfloat16 is the upper half of a float.
u64 add_bfloats(u64 old, u64 operand, u64 = 0) {
  const u64 sum = add<f32>(old << 16, operand << 16);
  return (std::isnan(from_bits<f32>(sum)) ? sum : sum + 0x7FFF + (sum >> 16 & 1)) >> 16;
}

template <Update Each>
u64 in_both_halves(u64 old, u64 operand, u64) {
  return Each(old, operand, 0) | Each(old >> 16, operand >> 16, 0) << 16;
}

const Table<Update> updates{
    {"swap swap_x2 swap_b32 swap_b64 wrxchg_b32 wrxchg_b64 storexchg_b32 storexchg_b64",
     [](u64, u64 value, u64) { return value; }},
    {"cmpswap cmpswap_x2 cmpswap_b32 cmpswap_b64 cmpstore_b32 cmpstore_b64",
     [](u64 old, u64 desired, u64 expected) { return old == expected ? desired : old; }},
    {"cmpst_b32 cmpst_b64",
     [](u64 old, u64 expected, u64 desired) { return old == expected ? desired : old; }},
    {"add add_x2 add_u32 add_u64", add<u64>},
    {"sub sub_x2 sub_u32 sub_u64", [](u64 old, u64 operand, u64) { return old - operand; }},
    {"and and_x2 and_b32 and_b64", [](u64 old, u64 operand, u64) { return old & operand; }},
    {"or or_x2 or_b32 or_b64", [](u64 old, u64 operand, u64) { return old | operand; }},
    {"xor xor_x2 xor_b32 xor_b64", [](u64 old, u64 operand, u64) { return old ^ operand; }},
    {"inc inc_x2 inc_u32 inc_u64", [](u64 old, u64 limit, u64) { return old >= limit ? 0 : old + 1; }},
    {"dec dec_x2 dec_u32 dec_u64",
     [](u64 old, u64 limit, u64) { return old == 0 || old > limit ? limit : old - 1; }},
    {"umin umin_x2 min_u32 min_u64", minimum<u64>},
    {"umax umax_x2 max_u32 max_u64", maximum<u64>},
    {"smin min_i32", minimum<i32>},
    {"smax max_i32", maximum<i32>},
    {"smin_x2 min_i64", minimum<i64>},
    {"smax_x2 max_i64", maximum<i64>},
    {"add_f32", add<f32>},
    {"add_f64", add<f64>},
    {"fmin min_f32", minimum<f32>},
    {"fmax max_f32", maximum<f32>},
    {"fmin_x2 min_f64", minimum<f64>},
    {"fmax_x2 max_f64", maximum<f64>},
    {"pk_add_f16", in_both_halves<add<f16>>},
    {"pk_add_bf16", in_both_halves<add_bfloats>},
};

struct Atomic {
  Update update;
  Address address;
  int words;
  Operand operand, second;
  std::optional<int> destination;

  void in_lane(Wave& wave, int lane) const {
    u8* const cell = address.find(wave, lane, 4 * words);
    if (reinterpret_cast<u64>(cell) % (4 * words) != 0) throw Fault("an atomic is not aligned");
    if (address.is_on_stack(wave, cell)) throw Fault("an atomic on the stack, where the chip has none");
    const u64 old = words == 2 ? read_at<u64>(cell) : read_at<u32>(cell);
    const u64 updated = update(old, wave.in_lane(operand, lane), wave.in_lane(second, lane));
    words == 2 ? write_at(cell, updated) : write_at<u32>(cell, updated);
    for (int word = 0; destination && word < words; ++word)
      wave.vectors[*destination + word][lane] = old >> 32 * word;
  }

  void operator()(Wave& wave) const {
    const u64 active = wave.exec(), served_late = low_ones(wave.favoured_lane);
    ++wave.counts->atomics;
    wave.counts->lane_atomics += std::popcount(active);
    for (const u64 lanes : {active & ~served_late, active & served_late}) {
      for_each_lane(lanes, [&](int lane) { in_lane(wave, lane); });
    }
  }
};

}  // namespace

Action decode_atomic(Instruction& instruction) {
  std::string name = instruction.name;
  const std::optional<Space> space = remove_space(name);
  if (space != Space::ds &&
      !((space == Space::global || space == Space::flat) && remove_prefix(name, "atomic_")))
    return {};
  const std::size_t operands_with_result = space == Space::global ? 4 : 3;
  const bool returns =
      space == Space::ds ? remove(name, "_rtn") : instruction.operands.size() == operands_with_result;
  const Update* const update = updates.find(name);
  if (update == nullptr) return {};

  const int words = name.ends_with("64") || name.ends_with("_x2") ? 2 : 1;
  Operand operand = instruction.operand(returns + 1), second;
  operand.registers = words;
  if (name.starts_with("cmp")) {
    // Outside shared memory, one range of registers holds both.
    second = operand;
    second.first = space == Space::ds ? instruction.operand(returns + 2).first : operand.first + words;
  }
  const auto destination = returns ? std::optional(instruction.operand(0).first) : std::nullopt;
  return Atomic{*update, Address(instruction, *space, returns), words, operand, second, destination};
}

}  // namespace emulator
