// The collectives of a wavefront.
#pragma once

#include "../portable_lanes.hpp"
#include "errata.hpp"

namespace atomsmith::detail::hip {

// The lanes that run an instruction together are those of the `exec` register, so masks only filter.
struct wavefront : builtin_bit_counts {
  using mask = bits64;

  static ATOMSMITH_DETAIL_FN int width() { return static_cast<int>(__builtin_amdgcn_wavefrontsize()); }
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
  static ATOMSMITH_DETAIL_FN mask match(mask lanes, bits64 key) { return match_by_ballot<wavefront>(lanes, key); }
  static ATOMSMITH_DETAIL_FN void sync(mask) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
};

}  // namespace atomsmith::detail::hip
