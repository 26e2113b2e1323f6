// The collectives of a warp.
#pragma once

#include "folds.hpp"

namespace atomsmith::detail::cuda {

struct warp : folds {
  using mask = bits32;

  static ATOMSMITH_DETAIL_FN int width() { return 32; }
  static ATOMSMITH_DETAIL_FN int self() {
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
  }
  static ATOMSMITH_DETAIL_AT_CALL_SITE mask active() {
    mask lanes;
    asm volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes;
  }
  static ATOMSMITH_DETAIL_FN mask ballot(mask lanes, bool vote) { return __ballot_sync(lanes, vote); }
  static ATOMSMITH_DETAIL_FN bits32 shuffle(mask lanes, bits32 value, int from) {
    return __shfl_sync(lanes, value, from);
  }
  static ATOMSMITH_DETAIL_FN mask match(mask lanes, bits64 key) { return __match_any_sync(lanes, key); }
  static ATOMSMITH_DETAIL_FN void sync(mask lanes) { __syncwarp(lanes); }

  static ATOMSMITH_DETAIL_FN int lowest(mask lanes) { return __clz(static_cast<int>(__brev(lanes))); }
  static ATOMSMITH_DETAIL_FN int highest(mask lanes) { return 31 - __clz(static_cast<int>(lanes)); }
  static ATOMSMITH_DETAIL_FN int count(mask lanes) { return __popc(lanes); }
};

}  // namespace atomsmith::detail::cuda
