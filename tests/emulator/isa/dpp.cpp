#include "isa/dpp.hpp"

namespace emulator {
namespace {

int in_row(int lane, int position) {
  return position < 0 || position >= row_size ? LaneMap::outside : lane / row_size * row_size + position;
}

int broadcast_source(int lane, int last) {
  if (lane <= last) return LaneMap::unspecified;
  return last == 15 ? lane / row_size * row_size - 1 : last;
}

/// "Right" is towards the higher lanes. Only gfx9, with its 64 lanes, has the patterns that cross rows.
const std::map<std::string, int (*)(int lane, int amount)> patterns{
    {"row_shl", [](int lane, int amount) { return in_row(lane, lane % row_size + amount); }},
    {"row_shr", [](int lane, int amount) { return in_row(lane, lane % row_size - amount); }},
    {"row_ror", [](int lane, int amount) { return in_row(lane, (lane + row_size - amount) % row_size); }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_xmask", [](int lane, int mask) { return lane ^ mask; }},
    {"row_share", in_row},
    {"row_newbcast", in_row},
    {"row_bcast", broadcast_source},
    {"wave_shl", [](int lane, int) { return lane == 63 ? LaneMap::outside : lane + 1; }},
    {"wave_shr", [](int lane, int) { return lane == 0 ? LaneMap::outside : lane - 1; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) % 64; }},
    {"wave_ror", [](int lane, int) { return (lane + 63) % 64; }},
};

bool take_pattern(Instruction& instruction, LaneMap& map) {
  for (const char* name : {"quad_perm", "dpp8"}) {
    if (!instruction.modifiers.contains(name)) continue;
    const std::vector<int> picks = instruction.take_list(name);
    const int group = static_cast<int>(picks.size());
    for (int lane = 0; lane < most_lanes; ++lane)
      map.sources[lane] = lane / group * group + picks[lane % group];
    map.reads_zero = group == 8;  // `dpp8` has no `bound_ctrl`, and acts as if it were set.
    return true;
  }
  for (const auto& [name, source_of] : patterns) {
    const auto amount = instruction.take(name);
    if (!amount) continue;
    for (int lane = 0; lane < most_lanes; ++lane)
      map.sources[lane] = source_of(lane, std::atoi(amount->c_str()));
    return true;
  }
  return false;
}

}  // namespace

u64 LaneMap::gather(Input from, Values& to, u64 active) const {
  u64 writers = active & enabled;
  for (int lane = 0; lane < most_lanes; ++lane) {
    const int source = sources[lane];
    if (source == unspecified) {
      to.low[lane] = to.high[lane] = garbage;
    } else if (source != outside && (reads_inactive || has_lane(active, source))) {
      to.set(lane, from.get<u64>(source));
    } else {
      to.set(lane, u64{0});
      if (!reads_zero) writers &= ~(u64{1} << lane);
    }
  }
  return writers;
}

std::optional<LaneMap> take_dpp(Instruction& instruction) {
  LaneMap map;
  if (!take_pattern(instruction, map)) return std::nullopt;
  const i64 rows = instruction.take_number("row_mask", 0xF),
            banks = instruction.take_number("bank_mask", 0xF);
  map.enabled = 0;
  for (int lane = 0; lane < most_lanes; ++lane) {
    map.enabled |= u64(rows >> lane / row_size & banks >> lane / 4 % 4 & 1) << lane;
  }
  map.reads_zero |= instruction.take_flag("bound_ctrl");
  map.reads_inactive = instruction.take_number("fi") != 0;
  return map;
}

}  // namespace emulator
