// Lanes that run in lockstep cannot leave a call until all of them can. So one that has a lock cannot unlock while
// another of its warp waits for that lock. This file avoids such a deadlock where it can, and otherwise traps.
#pragma once

#include "../cell/place.hpp"
#include "../warp/lanes.hpp"

namespace atomsmith::detail {

/// Never inlined, so that a stack trace gives the reason.
template <class Backend>
ATOMSMITH_DETAIL_OUT_OF_LINE void lanes_in_lockstep_wait_for_each_other_so_use_mutex_run() {
  Backend::report("lanes in lockstep do not wait for each other: use mutex.run");
  Backend::trap();
}

/// All lanes trap together. The compiler would make one that traps alone wait for the others to leave their loop.
template <class Backend>
ATOMSMITH_DETAIL_FN void trap_if_any(const lane_set<Backend>& all, bool stuck) {
  if (all.any(stuck)) lanes_in_lockstep_wait_for_each_other_so_use_mutex_run<Backend>();
}

/// Takes each lane's own `lock`. The warp waits for one only while it holds none at a higher address, so two warps
/// cannot wait for each other.
template <class Backend, class Lock>
ATOMSMITH_DETAIL_FN void lock_in_lockstep(const Lock& lock) {
  using lanes = typename Backend::lanes;
  const auto all = lane_set<Backend>::running();
  bool held = lock.try_take();
  auto lacking = all.ballot(!held);
  if (lacking == 0) return;
  const bits64 key = object_key<Backend>(lock.word);
  detail::trap_if_any(all, lanes::count(all.match(key)) > 1);
  for (; lacking != 0; lacking = all.ballot(!held)) {
    bits64 lowest = ~bits64{0};
    for (; lacking != 0; lacking &= lacking - 1) {
      const bits64 other = all.broadcast(key, lanes::lowest(lacking));
      if (other < lowest) lowest = other;
    }
    if (held && key > lowest) lock.leave();
    all.sync();
    if (key == lowest) lock.take({});
    all.sync();
    held = key <= lowest || lock.try_take();
  }
}

/// Takes a unit for each lane. Another warp may yet supply what is missing, so it traps only if one lane has a unit
/// while the others that want the same `semaphore` wait `too_long` in vain.
template <class Backend, class Semaphore, class Patience>
ATOMSMITH_DETAIL_FN void acquire_in_lockstep(const Semaphore& semaphore, Patience too_long) {
  const auto all = lane_set<Backend>::running();
  bool held = semaphore.try_take();
  for (auto holders = all.ballot(held); holders != all.members();) {
    const auto peers = all.match(object_key<Backend>(semaphore.word));
    if (!held) held = semaphore.take(too_long);
    const auto before = holders;
    holders = all.ballot(held);
    detail::trap_if_any(all, !held && (peers & before) != 0 && (peers & holders) == (peers & before));
  }
}

/// Notices a loop around `try_lock` whose winner cannot get past its losers. If one call has both, the winner leaves
/// its warp's number in the lock's `note`, and the losers of that warp count their attempts there.
template <class Backend, thread_scope Scope>
struct spin_watch {
  static constexpr bool is_needed = runs_in_lockstep<Backend> && Backend::numbers_warps;
  static constexpr bits32 most_attempts = (1U << 12) - 1;
  using relaxed = typename default_call<Scope>::template with_order<memory_order::relaxed>;
  using place = direct_place<bits32, 4, Backend>;

  bits32* note;

  /// Gives the outcome of an attempt back.
  ATOMSMITH_DETAIL_FN bool after_attempt(bool won) const {
    if constexpr (is_needed) {
      if (!lane_set<Backend>::running().any(!won)) return won;
      const bits32 warp = static_cast<bits32>(Backend::warp_number()) * (most_attempts + 1);
      const bits32 seen = won ? warp : place{note}.template load<relaxed>();
      if (seen == warp + most_attempts) lanes_in_lockstep_wait_for_each_other_so_use_mutex_run<Backend>();
      if (won || seen - warp - 1 < most_attempts) place{note}.template store<relaxed>(seen + 1);
    }
    return won;
  }

  ATOMSMITH_DETAIL_FN void before_unlock() const {
    if constexpr (is_needed) place{note}.template store<relaxed>(0U);
  }
};

}  // namespace atomsmith::detail
