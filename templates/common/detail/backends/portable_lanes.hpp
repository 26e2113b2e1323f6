// Parts of `lanes` for a back end that has no instructions of its own for them.
#pragma once

#include "../base/bits.hpp"

namespace atomsmith::detail {

/// Counts the bits of a mask with the builtins of GCC and clang.
struct builtin_bit_counts {
  static ATOMSMITH_DETAIL_FN int lowest(bits64 lanes) { return __builtin_ctzll(lanes); }
  static ATOMSMITH_DETAIL_FN int highest(bits64 lanes) { return 63 - __builtin_clzll(lanes); }
  static ATOMSMITH_DETAIL_FN int count(bits64 lanes) { return __builtin_popcountll(lanes); }
};

/// Which warp of its launch this one is.
template <class Launch>
ATOMSMITH_DETAIL_FN size_t warp_in_grid() {
  return Launch::block() * ((Launch::threads() + Launch::lanes() - 1) / Launch::lanes()) +
         Launch::thread() / Launch::lanes();
}

/// The lanes whose key equals this lane's, found one distinct key at a time.
template <class Lanes, class Mask, class Broadcast>
ATOMSMITH_DETAIL_FN Mask match_by_ballot(Mask active, bits64 key, Broadcast broadcast) {
  Mask peers = 0;
  for (Mask left = active; left != 0;) {
    const int first = Lanes::lowest(left);
    const bits64 low = broadcast(active, static_cast<bits32>(key), first);
    const bits64 high = broadcast(active, static_cast<bits32>(key >> 32), first);
    const bool same = (high << 32 | low) == key;
    const Mask found = Lanes::ballot(active, same);
    if (same) peers = found;
    left &= ~found;
  }
  return peers;
}

template <class Lanes, class Mask>
ATOMSMITH_DETAIL_FN Mask match_by_ballot(Mask active, bits64 key) {
  return match_by_ballot<Lanes>(
      active, key, [](Mask members, bits32 value, int from) { return Lanes::shuffle(members, value, from); });
}

}  // namespace atomsmith::detail
