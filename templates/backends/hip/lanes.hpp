// The collectives of a wavefront.
#pragma once

#include "../portable_lanes.hpp"
#include "errata.hpp"

namespace atomsmith::detail::hip {

// The lanes that run an instruction together are those of the `exec` register, so masks only filter.
struct wavefront : builtin_bit_counts {
  using mask = bits64;

  static ATOMSMITH_DETAIL_FN int width() {
#if defined(__GFX8__) || defined(__GFX9__)
    return 64;  // These have no other, and clang 19 folds the builtin too late to drop the code that tests it.
#else
    return static_cast<int>(__builtin_amdgcn_wavefrontsize());
#endif
  }
  static ATOMSMITH_DETAIL_FN int self() {
    return static_cast<int>(__builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)));
  }
  static ATOMSMITH_DETAIL_FN mask active() { return __builtin_amdgcn_ballot_w64(true); }
  static ATOMSMITH_DETAIL_FN mask ballot(mask lanes, bool vote) { return lanes & __builtin_amdgcn_ballot_w64(vote); }
  static ATOMSMITH_DETAIL_FN bits32 shuffle(mask, bits32 value, int from) {
    from &= width() - 1;
    int result = __builtin_amdgcn_ds_bpermute(from * 4, static_cast<int>(value));
    if (errata::permutes_within_halves && width() == 64) {
      for (mask left = __builtin_amdgcn_ballot_w64((from ^ self()) >= 32); left != 0;) {
        const int source = __builtin_amdgcn_readlane(from, lowest(left));
        const int theirs = __builtin_amdgcn_readlane(static_cast<int>(value), source);
        if (from == source) result = theirs;
        left &= ~__builtin_amdgcn_ballot_w64(from == source);
      }
    }
    return static_cast<bits32>(result);
  }
  static ATOMSMITH_DETAIL_FN mask match(mask lanes, bits64 key) {
    return match_by_ballot<wavefront>(lanes, key, [](mask, bits32 value, int from) { return read(value, from); });
  }
  static ATOMSMITH_DETAIL_FN void sync(mask) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  /// The `value` of one lane, which all name.
  static ATOMSMITH_DETAIL_FN bits32 read(bits32 value, int from) {
    return static_cast<bits32>(__builtin_amdgcn_readlane(static_cast<int>(value), from));
  }

  /// The `value` of lane `self ^ distance`. Within a row of 16 lanes, DPP moves it with no trip through shared memory.
  static ATOMSMITH_DETAIL_FN bits32 across(bits32 value, int distance) {
#if !defined(__GFX6__) && !defined(__GFX7__)
    constexpr int swap_neighbours = 0xB1, swap_pairs = 0x4E, reverse_fours = 0x1B, reverse_eights = 0x141,
                  rotate_by_8 = 0x128;
    if (distance == 1) return moved<swap_neighbours>(value);
    if (distance == 2) return moved<swap_pairs>(value);
    if (distance == 4) return moved<reverse_fours>(moved<reverse_eights>(value));
    if (distance == 8) return moved<rotate_by_8>(value);
#endif
    // A swizzle's pattern is three masks of 5 bits for the lane's number: one to xor, one to or and one to and.
    if (distance == 16) return static_cast<bits32>(__builtin_amdgcn_ds_swizzle(static_cast<int>(value), 16 << 10 | 31));
    return shuffle(~mask{0}, value, self() ^ distance);
  }

 private:
  template <int Control>
  static ATOMSMITH_DETAIL_FN bits32 moved(bits32 value) {
    constexpr int all_rows = 0xF, all_banks = 0xF;
    return static_cast<bits32>(
        __builtin_amdgcn_update_dpp(0, static_cast<int>(value), Control, all_rows, all_banks, true));
  }
};

}  // namespace atomsmith::detail::hip
