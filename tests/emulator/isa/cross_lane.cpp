// Instructions that move values between lanes, or between a lane and a scalar register.
#include "isa/decode.hpp"
#include "isa/dpp.hpp"

namespace emulator {
namespace {

void move_between_lanes(Wave& wave, const Operand& to, const Operand& from, const LaneMap& map) {
  Values spare, moved;
  const u64 writers = map.gather(wave.read(from, spare), moved, wave.exec());
  wave.write(to, moved, writers);
}

/// Each position in a row has four bits in the two scalar sources, which pick a lane of the same row, or with
/// `crosses_rows` of its neighbour.
Action permute_rows(Instruction& instruction, bool crosses_rows) {
  const std::vector<int> flags = instruction.take_list("op_sel");
  const Operand to = instruction.operand(0), from = instruction.operand(1);
  const Operand low = instruction.operand(2).read_as({}), high = instruction.operand(3).read_as({});
  return [=](Wave& wave) {
    const u64 picks = wave.scalar(high) << 32 | static_cast<u32>(wave.scalar(low));
    LaneMap map{.reads_zero = flags[1] != 0, .reads_inactive = flags[0] != 0};
    for (int lane = 0; lane < most_lanes; ++lane) {
      map.sources[lane] =
          (lane / row_size ^ crosses_rows) * row_size + unsigned_field(picks, lane % row_size * 4, 4);
    }
    move_between_lanes(wave, to, from, map);
  };
}

Action swap_halves(const Instruction& instruction) {
  LaneMap map{.reads_inactive = true};
  for (int lane = 0; lane < most_lanes; ++lane) map.sources[lane] = lane ^ 32;
  return [map, to = instruction.operand(0), from = instruction.operand(1)](Wave& wave) {
    if (wave.width == 64) move_between_lanes(wave, to, from, map);
  };
}

/// The pattern is read from the machine code, since the disassembler has many ways to spell it.
Action swizzle(Instruction& instruction) {
  const u32 pattern = instruction.first_word & 0xFFFF;
  if (pattern >= 0xC000) unknown("the modes of ds_swizzle_b32 that rotate or serve an FFT");
  instruction.take("offset");
  LaneMap map{.reads_zero = true};
  for (int lane = 0; lane < most_lanes; ++lane) {
    const int kept = pattern & 31, set = pattern >> 5 & 31, flipped = pattern >> 10 & 31;
    const int in_quad = lane / 4 * 4 + unsigned_field(pattern, lane % 4 * 2, 2);
    map.sources[lane] = pattern >= 0x8000 ? in_quad : (lane & 32) | (((lane & kept) | set) ^ flipped);
  }
  return [map, to = instruction.operand(0), from = instruction.operand(1)](Wave& wave) {
    ++wave.counts->permutes;
    move_between_lanes(wave, to, from, map);
  };
}

/// Each lane names another by four times its number, and either `pulls` from that lane or pushes to it.
Action permute(Instruction& instruction, bool pulls) {
  const Operand to = instruction.operand(0), address = instruction.operand(1), from = instruction.operand(2);
  const u64 offset = instruction.take_number("offset");
  const bool stays_in_half = instruction.generation == 10 || instruction.generation == 11;
  return [=](Wave& wave) {
    ++wave.counts->permutes;
    const u64 active = wave.exec();
    const int reach = stays_in_half ? 32 : wave.width;
    Values moved;
    moved.low.fill(0);
    for_each_lane(active, [&](int lane) {
      const int other = lane / reach * reach + (wave.in_lane(address, lane) + offset) / 4 % reach;
      if (!pulls) moved.low[other] = wave.in_lane(from, lane);
      if (pulls && has_lane(active, other)) moved.low[lane] = wave.in_lane(from, other);
    });
    wave.write(to, moved, active);
  };
}

}  // namespace

Action decode_cross_lane(Instruction& instruction) {
  const std::string& name = instruction.name;
  if (name == "v_permlane16_b32") return permute_rows(instruction, false);
  if (name == "v_permlanex16_b32") return permute_rows(instruction, true);
  if (name == "v_permlane64_b32") return swap_halves(instruction);
  if (name == "ds_swizzle_b32") return swizzle(instruction);
  if (name == "ds_bpermute_b32") return permute(instruction, true);
  if (name == "ds_permute_b32") return permute(instruction, false);
  if (name == "v_readfirstlane_b32") {
    return [to = instruction.operand(0), from = instruction.operand(1)](Wave& wave) {
      wave.set_scalar(to, wave.in_lane(from, wave.exec() == 0 ? 0 : std::countr_zero(wave.exec())));
    };
  }
  if (name != "v_readlane_b32" && name != "v_writelane_b32") return {};

  // These two ignore `exec`.
  const Operand to = instruction.operand(0), from = instruction.operand(1).read_as({}),
                lane = instruction.operand(2);
  if (name == "v_readlane_b32") {
    return [=](Wave& wave) { wave.set_scalar(to, wave.in_lane(from, wave.scalar(lane) % wave.width)); };
  }
  return [=](Wave& wave) { wave.vectors[to.first][wave.scalar(lane) % wave.width] = wave.scalar(from); };
}

}  // namespace emulator
