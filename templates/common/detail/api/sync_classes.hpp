// The classes of sync.hpp, which exists only if the spec has their operations.
#pragma once

#include "../../atomic.hpp"

ATOMSMITH_DETAIL_PUSH_WARNINGS
#include "../sync/synchronizers.hpp"

namespace atomsmith {
namespace detail {

/// A `__shared__` object cannot have a constructor that does anything, so the words start as zero only at the
/// scopes that are too wide for shared memory.
template <class Word, thread_scope Scope, bool = descends(thread_scope_device, Scope)>
struct sync_words {
  alignas(sizeof(Word)) Word word = 0;
  bits32 sleepers = 0;
};

template <class Word, thread_scope Scope>
struct sync_words<Word, Scope, false> {
  alignas(sizeof(Word)) Word word;
  bits32 sleepers;
};

struct no_completion {};

/// It can be constructed in place without <new>.
template <class Completion>
struct completion_holder {
  Completion function;

  static ATOMSMITH_DETAIL_FN void* operator new(size_t, completion_holder* place) { return place; }
  static ATOMSMITH_DETAIL_FN void operator delete(void*, completion_holder*) {}
};

}  // namespace detail

/// A lock for the threads of `Scope`. It is neither recursive nor fair. Zero bytes are an unlocked mutex.
///
/// Below device scope the default constructor is trivial, so that it can be `__shared__`. Then call `init`, or write
/// `{}`.
template <thread_scope Scope = thread_scope_system>
class mutex {
 public:
  mutex() = default;
  mutex(const mutex&) = delete;
  mutex& operator=(const mutex&) = delete;

  /// Makes it unlocked.
  friend ATOMSMITH_DETAIL_FN void init(mutex* self) { self->words_ = {}; }

  /// Calls `function()` under the lock. The lanes of a warp take the lock once, and call it in turn.
  /// Unlike `lock`, it is safe where lanes run in lockstep.
  template <class Function>
  ATOMSMITH_DETAIL_FN void run(Function&& function) {
    state().run(function);
  }

  /// Waits for the lock, and takes it. Where lanes run in lockstep, it traps if two of them want one mutex: use `run`.
  ATOMSMITH_DETAIL_FN void lock() { state().take(); }
  /// Takes the lock if it is free, and returns whether it did.
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_lock() { return state().try_once(); }
  /// Frees the lock.
  ATOMSMITH_DETAIL_FN void unlock() { state().leave(); }

 private:
  ATOMSMITH_DETAIL_FN detail::mutex_state<detail::backend, Scope> state() {
    return {{{&words_.word, &words_.sleepers}}};
  }

  detail::sync_words<detail::bits32, Scope> words_;
};

/// A count that threads of `Scope` take from and give to.
template <thread_scope Scope = thread_scope_system, detail::ptrdiff_t LeastMaxValue = 0x7FFF'FFFF>
class counting_semaphore {
  static_assert(LeastMaxValue >= 0, "a semaphore's greatest count cannot be negative");
  using word = detail::choose_t<(LeastMaxValue <= 0x7FFF'FFFF), detail::bits32, detail::bits64>;

 public:
  /// The greatest count.
  static ATOMSMITH_DETAIL_CONSTEXPR detail::ptrdiff_t(max)() noexcept { return LeastMaxValue; }

  /// The count is zero. Below device scope this is trivial, so that it can be `__shared__`. Then call `init`, or write
  /// `{}`.
  counting_semaphore() = default;
  /// Starts with this `count`.
  ATOMSMITH_DETAIL_CONSTEXPR explicit counting_semaphore(detail::ptrdiff_t count)
      : words_{static_cast<word>(count), 0} {}
  counting_semaphore(const counting_semaphore&) = delete;
  counting_semaphore& operator=(const counting_semaphore&) = delete;

  /// Starts it with this count.
  friend ATOMSMITH_DETAIL_FN void init(counting_semaphore* self, detail::ptrdiff_t count) {
    self->words_ = {static_cast<word>(count), 0};
  }

  /// Adds to the count.
  ATOMSMITH_DETAIL_FN void release(detail::ptrdiff_t update = 1) { state().give(static_cast<word>(update)); }
  /// Waits until the count is positive, and takes one. On AMD, the release must come from another wavefront.
  ATOMSMITH_DETAIL_FN void acquire() { state().take(); }
  /// Takes one if the count is positive, and returns whether it did.
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_acquire() noexcept { return state().try_once(); }

  /// As `acquire`, for at most a `chrono` duration or a `time_limit`. It returns whether it took one.
  template <class Duration>
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_acquire_for(const Duration& duration) {
    return state().take(detail::within(time_limit(duration)));
  }
  /// The same, until a `chrono` time point.
  template <class TimePoint>
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_acquire_until(const TimePoint& deadline) {
    return state().take(detail::until<TimePoint>{deadline});
  }

 private:
  ATOMSMITH_DETAIL_FN detail::semaphore_state<detail::backend, Scope, word, LeastMaxValue == 1> state() {
    return {{{&words_.word, &words_.sleepers}}};
  }

  detail::sync_words<word, Scope> words_;
};

/// A semaphore whose count is 0 or 1.
template <thread_scope Scope = thread_scope_system>
using binary_semaphore = counting_semaphore<Scope, 1>;

/// A count that goes down once, and lets its waiters go at zero.
template <thread_scope Scope = thread_scope_system>
class latch {
 public:
  /// The greatest count.
  static ATOMSMITH_DETAIL_CONSTEXPR detail::ptrdiff_t(max)() noexcept { return 0x7FFF'FFFF; }

  /// Trivial, so that it can be `__shared__`. Call `init` before any other member.
  latch() = default;
  /// Opens after so many `expected` arrivals.
  ATOMSMITH_DETAIL_CONSTEXPR explicit latch(detail::ptrdiff_t expected)
      : count_(static_cast<detail::bits32>(expected)), sleepers_(0) {}
  latch(const latch&) = delete;
  latch& operator=(const latch&) = delete;

  /// Starts it with this count.
  friend ATOMSMITH_DETAIL_FN void init(latch* self, detail::ptrdiff_t expected) {
    self->count_ = static_cast<detail::bits32>(expected);
    self->sleepers_ = 0;
  }

  /// Takes from the count, and does not wait.
  ATOMSMITH_DETAIL_FN void count_down(detail::ptrdiff_t update = 1) {
    state().count_down(static_cast<detail::bits32>(update));
  }
  /// Whether the count is zero.
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_wait() const noexcept { return state().try_once(); }
  /// Returns once the count is zero.
  ATOMSMITH_DETAIL_FN void wait() const { state().wait(); }
  /// `count_down`, then `wait`.
  ATOMSMITH_DETAIL_FN void arrive_and_wait(detail::ptrdiff_t update = 1) {
    count_down(update);
    wait();
  }

 private:
  ATOMSMITH_DETAIL_FN detail::latch_state<detail::backend, Scope> state() const { return {{{&count_, &sleepers_}}}; }

  mutable detail::bits32 count_, sleepers_;
};

/// A meeting point that can be used again. A phase ends once the expected number of arrivals have come. The last
/// to arrive then calls the `Completion`, before any waiter goes on.
///
/// Threads of different blocks may wait for each other only if all those blocks are on the GPU at once.
template <thread_scope Scope = thread_scope_system, class Completion = detail::no_completion>
class barrier {
  static constexpr bool completes = !detail::is_same<Completion, detail::no_completion>;
  using state_type = detail::barrier_state<detail::backend, Scope, completes>;

 public:
  /// Names the phase of an arrival.
  using arrival_token = detail::bits64;

  /// The greatest expected count.
  static ATOMSMITH_DETAIL_CONSTEXPR detail::ptrdiff_t(max)() noexcept { return 0x7FFF'FFFF; }

  /// Trivial, so that it can be `__shared__`. Call `init` before any other member.
  barrier() = default;
  /// Each phase ends after so many `expected` arrivals, and then calls the `completion`.
  ATOMSMITH_NO_EXEC_CHECK
  ATOMSMITH_DETAIL_CONSTEXPR explicit barrier(detail::ptrdiff_t expected, Completion completion = Completion())
      : word_(first_phase(expected)), sleepers_(0), completion_{static_cast<Completion&&>(completion)} {}
  barrier(const barrier&) = delete;
  barrier& operator=(const barrier&) = delete;

  /// Starts it with this expected count and this completion.
  ATOMSMITH_NO_EXEC_CHECK
  friend ATOMSMITH_DETAIL_FN void init(barrier* self, detail::ptrdiff_t expected, Completion completion) {
    self->word_ = first_phase(expected);
    self->sleepers_ = 0;
    new (&self->completion_) detail::completion_holder<Completion>{static_cast<Completion&&>(completion)};
  }
  /// Starts it with this expected count.
  friend ATOMSMITH_DETAIL_FN void init(barrier* self, detail::ptrdiff_t expected) {
    init(self, expected, Completion());
  }

  /// Arrives `update` times, and does not wait.
  [[nodiscard]] ATOMSMITH_DETAIL_FN arrival_token arrive(detail::ptrdiff_t update = 1) {
    return take(static_cast<detail::bits64>(update) * state_type::arrival);
  }
  /// Arrives, and is no longer expected in later phases.
  ATOMSMITH_DETAIL_FN void arrive_and_drop() { take(state_type::drop); }
  /// `wait(arrive())`.
  ATOMSMITH_DETAIL_FN void arrive_and_wait() { wait(arrive()); }

  /// Returns once the token's phase has ended. That must be the current phase or the one before it.
  ATOMSMITH_DETAIL_FN void wait(arrival_token&& token) const { state().wait(token); }
  /// Returns once the phase with this parity has ended. The first phase has the parity `false`.
  ATOMSMITH_DETAIL_FN void wait_parity(bool parity) const { state().wait(parity ? 1 : 0); }

  /// As `wait`, for at most a `chrono` duration or a `time_limit`. It returns whether the phase has ended.
  template <class Duration>
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_wait_for(arrival_token&& token, const Duration& duration) const {
    return state().wait(token, detail::within(time_limit(duration)));
  }
  /// The same, until a `chrono` time point.
  template <class TimePoint>
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_wait_until(arrival_token&& token, const TimePoint& deadline) const {
    return state().wait(token, detail::until<TimePoint>{deadline});
  }

  /// As `wait_parity`, for at most a `chrono` duration or a `time_limit`. It returns whether the phase has ended.
  template <class Duration>
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_wait_parity_for(bool parity, const Duration& duration) const {
    return state().wait(parity ? 1 : 0, detail::within(time_limit(duration)));
  }
  /// The same, until a `chrono` time point.
  template <class TimePoint>
  [[nodiscard]] ATOMSMITH_DETAIL_FN bool try_wait_parity_until(bool parity, const TimePoint& deadline) const {
    return state().wait(parity ? 1 : 0, detail::until<TimePoint>{deadline});
  }

 private:
  static ATOMSMITH_DETAIL_CONSTEXPR detail::bits64 first_phase(detail::ptrdiff_t expected) {
    return state_type::start(static_cast<detail::bits32>(expected)) + static_cast<detail::bits64>(expected);
  }

  ATOMSMITH_DETAIL_FN state_type state() const { return {{{&word_, &sleepers_}}}; }

  ATOMSMITH_DETAIL_FN arrival_token take(detail::bits64 step) { return state().arrive(step, completion_.function); }

  alignas(8) mutable detail::bits64 word_;
  mutable detail::bits32 sleepers_;
  detail::completion_holder<Completion> completion_;
};

}  // namespace atomsmith
ATOMSMITH_DETAIL_POP_WARNINGS
