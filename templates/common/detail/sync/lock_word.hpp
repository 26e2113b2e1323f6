// A lock in one 32-bit word, for `mutex`, `lock_table` and a large `atomic`. The last two hold it only around the
// library's own few accesses, never around a user's function and never two at a time, so they cannot deadlock.
#pragma once

#include "../cell/place.hpp"
#include "../warp/team.hpp"
#include "pacing.hpp"

namespace atomsmith::detail {

/// Any other value is free, so that a lock in shared memory works without initialisation.
inline constexpr bits32 lock_held = 0xA7C3'5EB9;

/// Follows an unlock. A lane that locks again at once would otherwise never let its warp's other lanes see the lock
/// free. Under nvcc's `-G`, one pause is not enough: a waiter that sleeps then gets to run only while the lock is held.
template <class Backend>
ATOMSMITH_DETAIL_FN void hand_over() {
  Backend::give_way();
  Backend::give_way();
}

/// Repeats `take`, with sleeps, until it returns true, and then calls `use(team)`. The first attempt is each lane's
/// own. Those that fail form teams by the object that they want, and only the leaders try again.
template <class Backend, class Take, class Use>
ATOMSMITH_DETAIL_FN void once_taken([[maybe_unused]] const void* wanted, Take take, Use use) {
  pacing<Backend, awaited::lock> pace;
  team<Backend> peers;
  if constexpr (has_lanes<Backend>) {
    using set = lane_set<Backend>;
    auto waiting = set::running();
    for (bool first = true;; first = false) {
      const auto look = [&]() ATOMSMITH_DETAIL_INLINED { return waiting.ballot(peers.leads() && take()); };
      const bool ours = peers.meets(pace.timed(look));
      const auto left = waiting.ballot(!ours);
      if (ours) use(peers);
      // Lanes may run in lockstep. This keeps `use` inside the loop, where the compiler could otherwise postpone it
      // until the lanes that wait for it have finished.
      set::sync_running();
      if (ours) return;
      if (first) peers.form(set::of(left), object_key<Backend>(wanted));
      Backend::give_way();
      if (left == waiting.members()) pace.sleep(pace.next());
      waiting = set::of(left);
    }
  } else {
    while (!pace.timed(take)) pace.sleep(pace.next());
    use(peers);
  }
}

/// `Order` is that of the call that the lock serves, which matters only if it is `seq_cst`.
template <class Backend, thread_scope Scope, memory_order Order = memory_order::acq_rel>
struct lock_word {
  static constexpr bool sequential = Order == memory_order::seq_cst;
  using peeking = typename default_call<Scope>::template with_order<memory_order::relaxed>;
  using taking = typename peeking::template with_order<sequential ? Order : memory_order::acquire>;
  using leaving = typename peeking::template with_order<sequential ? Order : memory_order::release>;
  using place = direct_place<bits32, 4, Backend>;

  static ATOMSMITH_DETAIL_FN bits32 peek(bits32* word) { return place{word}.template load<peeking>(); }

  /// The word to expect in an attempt to lock, or `lock_held` if none is worth making.
  ///
  /// On a CPU a failed attempt takes the cache line from the holder. On a GPU, a waiter that tried only after a free
  /// look would starve: a holder that locks again at once is back before the attempt arrives. So there it also tries
  /// while the lock seems held, with its `earlier` guess.
  static ATOMSMITH_DETAIL_FN bits32 guess(bits32* word, bits32 earlier) {
    const bits32 seen = peek(word);
    return has_lanes<Backend> && seen == lock_held ? earlier : seen;
  }

  static ATOMSMITH_DETAIL_FN bool take_if(bits32* word, bits32 expected) {
    return place{word}.template compare_exchange<taking>(expected, bits32{lock_held});
  }

  /// Gives what the word was. The lock is now the caller's, unless that is `lock_held`. A waiter keeps `guessed`
  /// between its attempts.
  static ATOMSMITH_DETAIL_FN bits32 grab(bits32* word, [[maybe_unused]] bits32& guessed) {
    if constexpr (has_instruction<Backend, op::exchange, bits32, taking>) {
      if constexpr (!has_lanes<Backend>) {
        if (peek(word) == lock_held) return lock_held;
      }
      return place{word}.template exchange<taking>(bits32{lock_held});
    } else {
      // The caller tries again, and a second loop inside its own would take too many registers.
      guessed = guess(word, guessed);
      return guessed != lock_held && take_if(word, guessed) ? guessed : lock_held;
    }
  }

  static ATOMSMITH_DETAIL_FN void leave(bits32* word, bits32 left) {
    place{word}.template store<leaving>(left);
    hand_over<Backend>();
  }

  /// Unlocks also if the critical section throws. `was` is what this thread last got from `grab`.
  struct leave_on_exit {
    bits32* word;
    bits32 was;

    ATOMSMITH_DETAIL_FN ~leave_on_exit() {
      if (was != lock_held) leave(word, was);
    }
  };

  /// Runs `action` under the lock, and leaves the word as it was. Lanes take the lock once for their whole team.
  template <class Action>
  static ATOMSMITH_DETAIL_FN void run(bits32* word, Action action) {
    bits32 was = lock_held, guessed = lock_held;
    const auto take = [&]() ATOMSMITH_DETAIL_INLINED { return (was = grab(word, guessed)) != lock_held; };
    detail::once_taken<Backend>(word, take, [&](const team<Backend>& peers) ATOMSMITH_DETAIL_INLINED {
      const leave_on_exit unlock{word, was};
      peers.take_turns(action, [](int) {});
    });
  }
};

/// Objects of different blocks can share a slot of a table, so an object's lock is at least device-wide.
template <class Backend, class Call>
using object_lock =
    lock_word<Backend, descends(Call::scope, thread_scope_device) ? thread_scope_device : Call::scope, Call::order>;

/// Spans the two halves of an update that reads under the lock, computes outside it, and stores under it again.
///
/// In a crowd, most such updates would find the object changed, and start again. So the first half leaves a
/// claim in the free word, and other updates wait for it to go. No result depends on that, and they wait only
/// so long: the claim may be their own caller's, or a table's first contents, or left by a function that threw.
/// Claims are numbered, which tells one that stands still from a queue that moves.
template <class Backend, class Call>
struct lock_claim {
  static constexpr bits32 number_bits = 0xFFFF;
  static constexpr bits32 claimed = 0xC1A1'0000;
  /// How often to find the same claim before taking its place.
  static constexpr bits32 patience = 16;

  bits32* word;
  /// The last free word that this thread found or left.
  bits32 latest = lock_held;
  bits32 sightings = 0;

  /// Runs `read` under the lock and leaves a claim, unless it is another's turn.
  template <class Action>
  ATOMSMITH_DETAIL_FN bool try_begin(Action read) {
    // The update takes effect in its second half, which alone needs the call's order.
    using lock = object_lock<Backend, typename Call::template with_order<memory_order::acq_rel>>;
    const bits32 seen = lock::guess(word, latest);
    if (seen == lock_held) return false;
    sightings = seen == latest ? sightings + 1 : 1;
    latest = seen;
    if (((seen & ~number_bits) == claimed && sightings < patience) || !lock::take_if(word, seen)) return false;
    read();
    latest = claimed | ((seen + 1) & number_bits);
    sightings = 0;
    lock::leave(word, latest);
    return true;
  }

  /// Runs `store` under the lock, and withdraws the claim if no other has taken its place.
  template <class Action>
  ATOMSMITH_DETAIL_FN void end(Action store) const {
    using lock = object_lock<Backend, Call>;
    bits32 was = lock_held, guessed = latest;
    const auto take = [&]() ATOMSMITH_DETAIL_INLINED { return (was = lock::grab(word, guessed)) != lock_held; };
    const auto use = [&](const team<Backend>&) ATOMSMITH_DETAIL_INLINED {
      store();
      lock::leave(word, was == latest ? was & number_bits : was);
    };
    if constexpr (has_lanes<Backend>) {
      // The crowd is waiting for this claim to end, so it neither backs off nor spends registers on that.
      for (bool done = false; !done;) {
        done = take();
        if (done) use({});
        else Backend::give_way();
        lane_set<Backend>::sync_running();  // As in `once_taken`.
      }
    } else {
      detail::once_taken<Backend>(word, take, use);
    }
  }
};

}  // namespace atomsmith::detail
