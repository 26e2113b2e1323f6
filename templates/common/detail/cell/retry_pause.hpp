// How long to stand back after losing a race.
#pragma once

#include "../warp/lanes.hpp"

namespace atomsmith::detail {

/// The pause of a retry loop on a GPU.
///
/// Losers queue up at the contested cache line, and the longer the queue, the staler each guess is when its
/// turn comes. So the time that an attempt took measures the crowd, and a random pause in proportion to it
/// keeps the queue short whatever the crowd's size. Doubling pauses instead oversleep as the crowd thins.
///
/// But memory is also slow when it is merely busy. A warp in which most lanes have won has met chance collisions, not a
/// crowd, so the pause shrinks with the square of the share that is still losing.
template <class Backend, bool = Backend::counts_cycles>
class retry_pause {
  /// Cycles of an attempt that does not queue.
  static constexpr bits32 round_trip = 700;
  /// How much longer to pause than was spent in the queue.
  static constexpr bits32 gain = 32;
  /// The first attempts of a launch all queue at once, which overstates the crowd. So a pause is also at
  /// most this many times the loop's age.
  static constexpr bits32 growth = 4;
  /// At most half of the clock's period, so that the end of a pause is not slept through.
  static constexpr bits32 longest = Backend::cycle_mask / 2 < (1U << 20) ? Backend::cycle_mask / 2 : 1U << 20;

  bits32 born_;
  bits32 attempted_;
  bool paused_ = false;
  /// Each failure counts as one more loser, so that a lane that is alone in its warp comes to pause in full.
  int failures_ = 0;

  static ATOMSMITH_DETAIL_FN bits32 least(bits32 a, bits32 b) { return a < b ? a : b; }
  static ATOMSMITH_DETAIL_FN bits32 between(bits32 from, bits32 to) { return (to - from) & Backend::cycle_mask; }

 public:
  ATOMSMITH_DETAIL_FN retry_pause() : born_(Backend::cycles()), attempted_(born_) {}

  /// Whether it paused, in which case the value that the caller holds is stale. All of `active` agree on it, and on
  /// how many lanes are `losers`.
  ATOMSMITH_DETAIL_FN bool operator()(lane_set<Backend> active, int losers) {
    const bits32 now = Backend::cycles();
    const bits32 took = least(between(attempted_, now), longest);
    // After a pause, an attempt is a load and then a swap.
    const bits32 usual = paused_ ? 2 * round_trip : round_trip;
    const bits32 window = took > usual ? least((took - usual) * gain, least(between(born_, now), longest) * growth) : 0;
    const bits32 noise = (now * 0x9E3779B1U) >> 24;
    const auto width = static_cast<bits32>(Backend::lanes::width()),
               losing = least(static_cast<bits32>(losers + failures_++), width);
    const bits32 own_pause = ((least(window, longest) * noise) >> 8) * losing / width * losing / width;
    const bits32 pause = active.broadcast(own_pause, Backend::lanes::highest(active.members()));
    attempted_ = now;
    paused_ = pause >= round_trip / 4;
    if (!paused_) return false;
    // `sleep` alone is too coarse, and would wake the whole crowd at once.
    for (; between(now, attempted_) < pause; attempted_ = Backend::cycles()) {
      Backend::sleep((pause - between(now, attempted_)) / 4);
    }
    return true;
  }
};

/// With no clock to measure the crowd, a warp tries again at once. It still makes only one attempt for each cell.
template <class Backend>
class retry_pause<Backend, false> {
 public:
  ATOMSMITH_DETAIL_FN bool operator()(lane_set<Backend>, int) { return false; }
};

}  // namespace atomsmith::detail
