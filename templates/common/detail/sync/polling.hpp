// The loop of every wait. No processor can wake a sleeper on another, so each sleep ends by itself and the waiter
// looks again. A notification only ends it sooner, and one that is lost costs only time.
#pragma once

#include "../cell/access.hpp"
#include "pacing.hpp"

namespace atomsmith {

/// An option of a wait, in place of its own pacing: look `spins` times without sleeping, and then take sleeps that
/// double from 32 nanoseconds up to `longest_sleep`. `backoff{}` never sleeps.
struct backoff {
  unsigned spins = 0;
  unsigned longest_sleep = 0;
};

/// An option of a wait: give up after this long.
struct time_limit {
  unsigned long long nanoseconds;

  ATOMSMITH_DETAIL_CONSTEXPR explicit time_limit(unsigned long long limit) : nanoseconds(limit) {}

  /// From a `duration` of `std::chrono` or `cuda::std::chrono`. One that is negative counts as zero.
  template <class Duration, class Period = typename Duration::period>
  ATOMSMITH_DETAIL_FN explicit time_limit(const Duration& duration) : nanoseconds(0) {
    // Device code cannot call the `count` of `std::chrono`.
    const auto count = static_cast<double>(detail::bit_cast<typename Duration::rep>(duration));
    const double limit = count * (1e9 * static_cast<double>(Period::num) / static_cast<double>(Period::den));
    if (limit > 0) nanoseconds = limit < 1e19 ? static_cast<unsigned long long>(limit) : ~0ULL;
    if (limit < 1e19 && static_cast<double>(nanoseconds) < limit) ++nanoseconds;
  }
};

namespace detail {

/// What a call's options say about waiting.
struct patience {
  bool paced = true;
  bool limited = false;
  backoff chosen;
  bits64 limit = 0;
};

ATOMSMITH_DETAIL_FN patience within(time_limit limit) { return {true, true, {}, limit.nanoseconds}; }

template <class Backend> inline constexpr bool can_park = !is_same<typename Backend::parking, void>;

/// Where threads park: on a word that changes when they should look again, beside a count of them that spares
/// a notification its system call. Of a 64-bit word, they watch the half that starts at bit `Shift`.
template <class Backend, class Word = bits32, int Shift = 0>
struct bed {
  static constexpr int everyone = 0x7FFF'FFFF;

  Word* word;
  bits32* sleepers;
  bool across_processes = true;

  ATOMSMITH_DETAIL_FN const void* watched() const { return reinterpret_cast<const bits8*>(word) + Shift / 8; }
  ATOMSMITH_DETAIL_FN bits32 look() const {
    return static_cast<bits32>(load_bits<Backend, default_call<>>(word) >> Shift);
  }

  static ATOMSMITH_DETAIL_FN void count(bits32* counter, bits32 step) {
    for (bits32 seen = 0; !swap_word<Backend, default_call<>>(counter, seen, seen + step);) {
    }
  }

  ATOMSMITH_DETAIL_FN bool is_occupied() const {
    if constexpr (can_park<Backend>) return load_bits<Backend, default_call<>>(sleepers) != 0;
    else return false;
  }

  /// It touches no memory, so the word's owner may have been destroyed by now.
  ATOMSMITH_DETAIL_FN void wake([[maybe_unused]] int threads = everyone) const {
    if constexpr (can_park<Backend>) Backend::parking::unpark(watched(), threads, across_processes);
  }
};

/// An atomic object has no room for a bed, so the objects of a process share a few, and their words count
/// notifications.
struct alignas(64) bed_words {
  bits32 notifications, sleepers;
};

/// NVRTC refuses a static member, and OpenMP leaves one off its devices. Files for all targets share this function.
template <class = void>
ATOMSMITH_DETAIL_PROCESS_WIDE ATOMSMITH_HOST_DEVICE bed_words* beds_of_process() {
  static bed_words beds[64];
  return beds;
}

template <class Backend>
struct shared_beds {
  static ATOMSMITH_DETAIL_FN bed<Backend> of([[maybe_unused]] const volatile void* object) {
    if constexpr (can_park<Backend>) {
      bed_words& one =
          beds_of_process<require_t<can_park<Backend>>>()[(address_value(object) * 0x9E37'79B9'7F4A'7C15ULL) >> 58];
      return {&one.notifications, &one.sleepers, false};
    } else {
      return {};
    }
  }

  /// Wakes all, since the one that the system would pick may wait for another object.
  static ATOMSMITH_DETAIL_FN void notify([[maybe_unused]] const volatile void* object) {
    if constexpr (can_park<Backend>) {
      const bed<Backend> theirs = of(object);
      if (!theirs.is_occupied()) return;
      theirs.count(theirs.word, 1);
      theirs.wake();
    }
  }
};

/// One thread's stay in a bed.
template <class Backend, class Bed, class Parking = typename Backend::parking>
struct sleeper {
  static constexpr bits32 longest = Parking::longest;

  Bed place;
  bool counted = false;
  bits32 seen = 0;

  ATOMSMITH_DETAIL_FN ~sleeper() {
    if (counted) place.count(place.sleepers, ~0U);
  }

  template <class Pacing>
  ATOMSMITH_DETAIL_FN void sleep(Pacing& pace, bits32 nanoseconds) {
    // The scheduler cannot time anything shorter. The thread that it waits for may need this very core.
    if (nanoseconds <= 4'000) {
      if (nanoseconds >= 32) Parking::give_way();
      pace.sleep(nanoseconds);
      return;
    }
    // Having been counted, it looks once more before it parks.
    if (counted) {
      Parking::park(place.watched(), seen, nanoseconds, place.across_processes);
      pace.lap(nanoseconds);
    } else {
      place.count(place.sleepers, 1);
    }
    counted = true;
    seen = place.look();
  }
};

template <class Backend, class Bed>
struct sleeper<Backend, Bed, void> {
  static constexpr bits32 longest = Backend::longest_sleep;

  Bed place;

  template <class Pacing>
  ATOMSMITH_DETAIL_FN void sleep(Pacing& pace, bits32 nanoseconds) const {
    pace.sleep(nanoseconds);
  }
};

template <class Backend, class Pacing>
ATOMSMITH_DETAIL_FN bits64 time_by([[maybe_unused]] const Pacing& pace) {
  if constexpr (is_same<typename Backend::clock, void>) return pace.age();
  else return Backend::clock::nanoseconds();
}

/// Repeats `passes` until it returns true, or else the time is up.
template <class Backend, awaited What, class Bed, class Test>
ATOMSMITH_DETAIL_FN bool poll(patience asked, Bed place, Test passes) {
  pacing<Backend, What> pace;
  sleeper<Backend, Bed> self{place};
  const bits64 start = asked.limited ? time_by<Backend>(pace) : 0;
  bool in_time = true;
  for (bits64 doubling = 32; !pace.timed(passes);) {
    Backend::give_way();
    bits64 sleep = pace.next(self.longest);
    if (!asked.paced && asked.chosen.spins > 0) {
      --asked.chosen.spins;
      sleep = 0;
    } else if (!asked.paced) {
      sleep = doubling < asked.chosen.longest_sleep ? doubling : asked.chosen.longest_sleep;
      doubling = 2 * sleep;
    }
    if (asked.limited) {
      const bits64 spent = time_by<Backend>(pace) - start;
      in_time = spent < asked.limit;
      if (!in_time) break;
      if (sleep > asked.limit - spent) sleep = asked.limit - spent;
    }
    self.sleep(pace, static_cast<bits32>(sleep));
  }
  return Backend::after_loop(in_time);
}

}  // namespace detail
}  // namespace atomsmith
