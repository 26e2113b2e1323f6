// What the classes of sync.hpp do to their words. Each has a word of state and a count of parked threads.
//
// A waiter may destroy a mutex, semaphore or latch as soon as it sees the state change, so the count is read
// before that change. A thread that parks in between misses its notification, and wakes at the end of its first,
// short sleep.
#pragma once

#include "deadline.hpp"
#include "lock_word.hpp"
#include "lockstep.hpp"
#include "polling.hpp"

namespace atomsmith::detail {

ATOMSMITH_NO_EXEC_CHECK
template <class Function>
ATOMSMITH_DETAIL_FN void call_users(Function& function) {
  static_cast<void>(function());
}

template <class Backend, thread_scope Scope, class Word, int WatchedShift = 0>
struct state_word : bed<Backend, Word, WatchedShift> {
  using place = direct_place<Word, sizeof(Word), Backend>;
  template <memory_order Order> using call = typename default_call<Scope>::template with_order<Order>;

  template <memory_order Order>
  ATOMSMITH_DETAIL_FN Word load() const {
    return place{this->word}.template load<call<Order>>();
  }

  /// Gives the old value. With `Together`, the lanes of a warp make one update.
  template <memory_order Order, form_id Form = form_id::fetch, bool Together = false>
  ATOMSMITH_DETAIL_FN Word add(Word step) const {
    using how =
        typename call<Order>::template with_form<Form>::template with_policies<Together ? unsigned{contended_bit} : 0U>;
    return place{this->word}.template modify<op::add, unsigned_type<Word>, how>(step);
  }

  template <awaited What, class Test>
  ATOMSMITH_DETAIL_FN bool await(patience asked, Test passes) const {
    return detail::poll<Backend, What>(asked, bed<Backend, Word, WatchedShift>(*this), passes);
  }

  /// The same until a `deadline`. Each look also reads its clock, which may run at any pace or be set.
  template <awaited What, class TimePoint, class Test>
  ATOMSMITH_DETAIL_FN bool await(until<TimePoint> deadline, Test passes) const {
    bool passed = false, expired = false;
    while (!passed && !expired) {
      await<What>(within(time_limit(deadline.left())), [&]() ATOMSMITH_DETAIL_INLINED {
        expired = deadline.left() == 0;
        passed = passes();
        return passed || expired;
      });
    }
    return Backend::after_loop(passed);
  }

  /// Gives the outcome of a look back to a caller who may be polling.
  static ATOMSMITH_DETAIL_FN bool after_look(bool passed) {
    if (!passed) Backend::give_way();
    return passed;
  }

  /// No thread of a GPU parks, which leaves it the count of those who do.
  ATOMSMITH_DETAIL_FN spin_watch<Backend, Scope> watch() const { return {this->sleepers}; }
};

template <class Backend, thread_scope Scope>
struct mutex_state : state_word<Backend, Scope, bits32> {
  using lock = lock_word<Backend, Scope>;
  static constexpr bits32 unlocked = 0;

  ATOMSMITH_DETAIL_FN bool try_take() const {
    bits32 guessed = unlocked;
    return lock::grab(this->word, guessed) != lock_held;
  }

  ATOMSMITH_DETAIL_FN bool take(patience asked) const {
    return this->template await<awaited::lock>(asked, [this]() ATOMSMITH_DETAIL_INLINED { return try_take(); });
  }

  ATOMSMITH_DETAIL_FN bool try_once() const { return this->after_look(this->watch().after_attempt(try_take())); }

  ATOMSMITH_DETAIL_FN void take() const {
    if constexpr (runs_in_lockstep<Backend>) detail::lock_in_lockstep<Backend>(*this);
    else take({});
  }

  ATOMSMITH_DETAIL_FN void leave() const {
    this->watch().before_unlock();
    const bool occupied = this->is_occupied();
    lock::leave(this->word, unlocked);
    if (occupied) this->wake(1);
  }

  template <class Function>
  ATOMSMITH_DETAIL_FN void run(Function& function) const {
    Backend::template require_callable<void, Function>();
    const auto section = [&]() ATOMSMITH_DETAIL_INLINED { detail::call_users(function); };
    if constexpr (!has_lanes<Backend>) {
      struct leave_on_exit {
        const mutex_state& held;
        ATOMSMITH_DETAIL_FN ~leave_on_exit() { held.leave(); }
      };
      take();
      const leave_on_exit unlock{*this};
      section();
    } else if constexpr (Backend::lanes_are_independent) {
      lock::run(this->word, section);
    } else {
      // In lockstep, a lane cannot unlock while another is in its section, and that one may want the same mutex next.
      // So the warp holds one mutex at a time, as a single thread would.
      using lanes = typename Backend::lanes;
      const auto all = lane_set<Backend>::running();
      for (auto left = all.members(); left != 0;) {
        const size_t own = address_key<Backend>(this->word);
        const bool due = all.broadcast(own, lanes::lowest(left)) == own;
        if (due) lock::run(this->word, section);
        left &= ~all.ballot(due);
      }
    }
  }
};

/// The word is the count. `Binary` promises that it never passes 1.
template <class Backend, thread_scope Scope, class Word, bool Binary>
struct semaphore_state : state_word<Backend, Scope, Word> {
  using base = state_word<Backend, Scope, Word>;
  using acquiring = typename base::template call<memory_order::acquire>;

  ATOMSMITH_DETAIL_FN bool try_take() const {
    const typename base::place count{this->word};
    if constexpr (Binary && has_lanes<Backend>) {
      return count.template exchange<acquiring>(Word{0}) != 0;
    } else {
      const auto take_one = [](Word old) { return old == 0 ? old : old - 1; };
      return this->template load<memory_order::relaxed>() != 0 && count.template fetch_update<acquiring>(take_one) != 0;
    }
  }

  template <class Patience>
  ATOMSMITH_DETAIL_FN bool take(Patience asked) const {
    return this->template await<awaited::lock>(asked, [this]() ATOMSMITH_DETAIL_INLINED { return try_take(); });
  }

  ATOMSMITH_DETAIL_FN bool try_once() const {
    return this->after_look(Binary ? this->watch().after_attempt(try_take()) : try_take());
  }

  ATOMSMITH_DETAIL_FN void take() const {
    // Two lanes that want one binary semaphore use it as a lock. Other semaphores may have a slow supplier.
    constexpr bits64 too_long = Binary ? 50'000 : 10'000'000'000;
    if constexpr (runs_in_lockstep<Backend>) detail::acquire_in_lockstep<Backend>(*this, within(time_limit(too_long)));
    else take(patience{});
  }

  ATOMSMITH_DETAIL_FN void give(Word count) const {
    if constexpr (Binary) this->watch().before_unlock();
    const bool occupied = this->is_occupied();
    this->template add<memory_order::release, form_id::store>(count);
    if (occupied) this->wake(count == 1 ? 1 : this->everyone);
    hand_over<Backend>();
  }
};

/// The word counts the arrivals that are still to come.
template <class Backend, thread_scope Scope>
struct latch_state : state_word<Backend, Scope, bits32> {
  ATOMSMITH_DETAIL_FN void count_down(bits32 count) const {
    if constexpr (can_park<Backend>) {
      const bool occupied = this->is_occupied();
      if (this->template add<memory_order::release>(0 - count) == count && occupied) this->wake();
    } else {
      this->template add<memory_order::release, form_id::store>(0 - count);
    }
  }

  ATOMSMITH_DETAIL_FN bool is_open() const { return this->template load<memory_order::acquire>() == 0; }

  ATOMSMITH_DETAIL_FN bool try_once() const { return this->after_look(is_open()); }

  ATOMSMITH_DETAIL_FN void wait() const {
    this->template await<awaited::value>(patience{}, [this]() ATOMSMITH_DETAIL_INLINED { return is_open(); });
  }
};

/// From the top, the word holds the phase's parity in one bit, a count of arrivals in 31, and the arrivals that each
/// phase expects in 32. The count starts so high that the last arrival carries into the parity, which frees the waiters
/// in one trip to memory. With `Completes` it starts one lower, and that carry comes after the completion.
template <class Backend, thread_scope Scope, bool Completes>
struct barrier_state : state_word<Backend, Scope, bits64, 32> {
  static constexpr bits64 phase = 1ULL << 63, arrival = 1ULL << 32, drop = arrival - 1;
  /// A token is the parity of its phase, or this for the arrival that ended it.
  static constexpr bits64 ended = 2;

  /// Where the count starts.
  static ATOMSMITH_DETAIL_CONSTEXPR bits64 start(bits32 expected) {
    return (0 - (expected + bits64{Completes}) * arrival) & ~phase;
  }

  /// Adds `step` to the word, and gives a token.
  template <class Completion>
  ATOMSMITH_DETAIL_FN bits64 arrive(bits64 step, [[maybe_unused]] Completion& completion) const {
    // In shared memory, a 64-bit add is a loop on some GPUs.
    constexpr bool together = !descends(thread_scope_device, Scope);
    constexpr memory_order order = Completes ? memory_order::acq_rel : memory_order::release;
    const bits64 old = this->template add<order, form_id::fetch, together>(step);
    const bool is_last = carries(old, step + (Completes ? arrival : 0));
    if (is_last) {
      if constexpr (Completes) {
        Backend::template require_callable<void, Completion>();
        detail::call_users(completion);
        this->template add<memory_order::release, form_id::store>(arrival + start(static_cast<bits32>(old + step)));
      } else {
        restart(old + step);
      }
      if (this->is_occupied()) this->wake();
    }
    // In lockstep, the last lane must have started the next phase before the others wait for it.
    if constexpr (runs_in_lockstep<Backend>) lane_set<Backend>::sync_running();
    return is_last ? ended : old / phase;
  }

  template <class Patience = patience>
  ATOMSMITH_DETAIL_FN bool wait(bits64 token, Patience asked = {}) const {
    return token == ended || this->template await<awaited::value>(asked, [&]() ATOMSMITH_DETAIL_INLINED {
      return this->template load<memory_order::acquire>() / phase != token;
    });
  }

 private:
  static ATOMSMITH_DETAIL_FN bool carries(bits64 old, bits64 step) { return ((old ^ (old + step)) & phase) != 0; }

  /// The next phase's arrivals may be coming in already. If all of them have, this update ends that phase too.
  /// It acquires what the others released, in place of the last arrival's wait.
  ATOMSMITH_DETAIL_FN void restart(bits64 seen) const {
    for (bool again = true; again;) {
      const bits64 step = start(static_cast<bits32>(seen));
      seen = this->template add<memory_order::acquire>(step);
      again = carries(seen, step);
    }
  }
};

}  // namespace atomsmith::detail
