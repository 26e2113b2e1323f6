// How long a waiter sleeps between two looks.
#pragma once

#include "../base/bits.hpp"

namespace atomsmith::detail {

enum class awaited { value, lock };

/// A waiter sleeps in proportion to how long it has waited, so that it is late by only a part of that time.
///
/// With a clock, it also times each look. A slow one has queued behind other waiters, who delay the very store that
/// they wait for, so it sleeps in proportion to the queue too.
template <class Backend, awaited What>
class pacing {
  static constexpr bits32 cycles_per_nanosecond = 2;

  bits32 last_ = 0, took_ = 0, looks_ = 0;
  bits64 age_ = 0;

  static ATOMSMITH_DETAIL_FN bits32 least(bits64 a, bits32 b) { return a < b ? static_cast<bits32>(a) : b; }

 public:
  ATOMSMITH_DETAIL_FN pacing() {
    if constexpr (Backend::counts_cycles) last_ = Backend::cycles();
  }

  /// An estimate of the nanoseconds so far.
  ATOMSMITH_DETAIL_FN bits64 age() const { return age_; }

  /// Ends a look or a sleep, and gives its nanoseconds. Where nothing counts cycles, those are the `expected` ones.
  ATOMSMITH_DETAIL_FN bits32 lap(bits32 expected) {
    if constexpr (Backend::counts_cycles) {
      const bits32 now = Backend::cycles();
      expected = ((now - last_) & Backend::cycle_mask) / cycles_per_nanosecond;
      last_ = now;
    }
    age_ += expected;
    return expected;
  }

  /// Makes one look. One at a lock is timed closely, since the lanes that won it then run while the rest of their warp
  /// stands still, which would pass for a queue.
  template <class Look>
  ATOMSMITH_DETAIL_FN auto timed(Look look) {
    if constexpr (What == awaited::lock) lap(0);
    const auto found = look();
    if constexpr (What == awaited::lock) took_ = lap(32);
    return found;
  }

  /// The nanoseconds to sleep after a look that has just failed.
  ATOMSMITH_DETAIL_FN bits32 next([[maybe_unused]] bits32 longest = Backend::longest_sleep) {
    if constexpr (!Backend::counts_cycles) {
      // Spin for about as long as a system call to sleep would take. After that, a short sleep saves nothing.
      constexpr bits32 spin = 4'000, shortest = 50'000;
      if constexpr (What == awaited::value) lap(32);
      return least(age_ / 8 + (age_ < spin ? 0 : shortest), longest);
    } else if constexpr (What == awaited::value) {
      // In a chain of waits each link adds its lateness to the age of all that follow, so the part is tiny.
      constexpr bits32 spins = 16, round_trip = 2'000, gain = 2, part = 16'384;
      if (looks_ < spins) {
        if (++looks_ == spins) lap(0);
        return 0;
      }
      const bits32 took = lap(0);
      const bits32 sleep = least(age_ / part + bits64{took - least(took, round_trip)} * gain, longest);
      return sleep < 64 ? 0 : sleep;
    } else {
      // Another waiter takes a free lock while this one sleeps, provided that they do not all wake together.
      constexpr bits32 round_trip = 1'000, gain = 16, part = 32, longest_for_age = 32'000, longest_for_queue = 200'000;
      const bits32 for_queue =
          least(bits64{took_ - least(took_, round_trip)} * gain, least(2 * age_, longest_for_queue));
      const bits32 noise = (last_ * 0x9E37'79B1U) >> 24;
      return (least(age_ / part, longest_for_age) + for_queue) * noise >> 8;
    }
  }

  /// Sleeps, and ends that lap.
  ATOMSMITH_DETAIL_FN void sleep(bits32 nanoseconds) {
    if constexpr (Backend::counts_cycles) {
      // The back end's sleep is coarse, and would wake a whole crowd at once.
      for (bits64 slept = 0; slept + 32 < nanoseconds; slept += lap(0)) {
        Backend::sleep(least((nanoseconds - slept) / 2, Backend::longest_sleep));
      }
    } else {
      Backend::sleep(nanoseconds);
      lap(nanoseconds);
    }
  }
};

}  // namespace atomsmith::detail
