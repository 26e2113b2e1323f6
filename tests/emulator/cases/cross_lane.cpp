// The emulator's instructions that move values between lanes, against patterns that are written out.
#include "../../scenarios/scenario.hpp"

namespace suite {
namespace {

/// What a lane holds in place of another's number, if it was not written or if it read zero.
constexpr int kept = -1, zero = -100;

/// Each active lane offers 100 more than its number to `move`. The lanes from `first` on must get those of
/// `wanted`.
template <class Move>
void expect_sources(Move move, unsigned first, const std::vector<int>& wanted,
                    unsigned long long active = ~0ULL, Place place = Place::here()) {
  const Buffer<int> got(std::vector<int>(platform().lanes, kept));
  launch({1, platform().lanes}, got, active,
         [=] SUITE_DEVICE(Thread self, int* out, unsigned long long lanes) {
           if ((lanes >> self.id & 1) != 0) out[self.id] = move(100 + int(self.id)) - 100;
         });
  const std::vector<int> all = got.read();
  expect_all({all.begin() + first, all.end()}, wanted, "", place);
}

enum Dpp {
  reversed_quad = 0x1B,
  row_shl = 0x100,
  row_shr = 0x110,
  row_ror = 0x120,
  wave_shr = 0x138,
  row_mirror = 0x140,
  row_half_mirror = 0x141,
  row_bcast15 = 0x142,
  row_bcast31 = 0x143,
  row_xmask = 0x160,
};

template <int Control, int Rows = 0xF, int Banks = 0xF, bool ReadsZero = false>
struct ByDpp {
  SUITE_DEVICE int operator()(int value) const {
#ifdef __GFX9__
    constexpr bool exists = Control < row_xmask;
#else
    constexpr bool exists = Control != wave_shr && Control != row_bcast15 && Control != row_bcast31;
#endif
    if constexpr (exists)
      value = __builtin_amdgcn_update_dpp(100 + kept, value, Control, Rows, Banks, ReadsZero);
    return value;
  }
};

void moves_within_rows() {
  expect_sources(ByDpp<reversed_quad>(), 4, {7, 6, 5, 4, 11});
  expect_sources(ByDpp<row_shl + 2>(), 12, {14, 15, kept, kept, 18});
  expect_sources(ByDpp<row_shr + 2>(), 15, {13, kept, kept, 16});
  expect_sources(ByDpp<row_ror + 2>(), 15, {13, 30, 31, 16});
  expect_sources(ByDpp<row_mirror>(), 14, {1, 0, 31, 30});
  expect_sources(ByDpp<row_half_mirror>(), 6, {1, 0, 15, 14});
}

void obeys_masks() {
  expect_sources(ByDpp<row_shr + 2, 0xF, 0xF, true>(), 15, {13, zero, zero, 16});
  expect_sources(ByDpp<row_mirror, 0x2>(), 14, {kept, kept, 31, 30});
  expect_sources(ByDpp<row_mirror, 0xF, 0x2, true>(), 19, {kept, 27, 26, 25, 24, kept});
  expect_sources(ByDpp<row_shr + 1>(), 1, {0, kept, kept, 3}, 0b11011);
  expect_sources(ByDpp<row_shr + 1, 0xF, 0xF, true>(), 1, {0, kept, zero, 3}, 0b11011);
}

struct AcrossRows {
  SUITE_DEVICE int operator()(int value) const {
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)
    value = __builtin_amdgcn_permlanex16(100 + kept, value, 0x76543201, 0x3EDCBA98, false, false);
#endif
    return value;
  }
};

void moves_across_rows() {
  if (platform().lanes == 64) {
    expect_sources(ByDpp<wave_shr>(), 0, {kept, 0});
    expect_sources(ByDpp<wave_shr>(), 31, {30, 31});
    expect_sources(ByDpp<row_bcast15, 0xA>(), 30, {15, 15, kept});
    expect_sources(ByDpp<row_bcast15, 0xA>(), 47, {kept, 47, 47});
    expect_sources(ByDpp<row_bcast31, 0xC>(), 31, {kept, 31, 31});
    expect_sources(ByDpp<row_bcast31, 0xC>(), 62, {31, 31});
  } else {
    expect_sources(ByDpp<row_xmask + 5>(), 15, {10, 21, 20});
    expect_sources(AcrossRows(), 14, {30, 19, 1, 0, 2});
  }
}

void permutes_and_reads_lanes() {
  expect_sources([] SUITE_DEVICE(int value) { return __builtin_amdgcn_ds_swizzle(value, 0x401F); }, 15,
                 {31, 0, 1});
  expect_sources([] SUITE_DEVICE(int value) { return __builtin_amdgcn_ds_swizzle(value, 0x801B); }, 3,
                 {0, 7, 6});
  expect_sources([] SUITE_DEVICE(int value) { return __builtin_amdgcn_ds_bpermute(4 * (value - 99), value); },
                 0, {1, zero, kept, 4}, 0b11011);
  expect_sources([] SUITE_DEVICE(int value) { return __builtin_amdgcn_ds_permute(4 * (value - 99), value); },
                 1, {0, 1});
  expect_sources([] SUITE_DEVICE(int value) { return __builtin_amdgcn_readlane(value, 19); }, 0, {19, 19});
  expect_sources([] SUITE_DEVICE(int value) { return __builtin_amdgcn_readfirstlane(value); }, 1,
                 {kept, 2, 2}, 0b1100);
}

const Scenario scenarios[] = {
    {"the emulator's DPP moves values within rows", moves_within_rows},
    {"the emulator's DPP obeys its masks, and inactive lanes", obeys_masks},
    {"the emulator moves values across rows", moves_across_rows},
    {"the emulator permutes and reads lanes", permutes_and_reads_lanes},
};

}  // namespace
}  // namespace suite
