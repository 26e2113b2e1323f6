#pragma once

#include "functions.hpp"
#include "waiting.hpp"

namespace atomsmith {

/// A lock-free flag, as `std::atomic_flag`. It starts clear. Members take the same options as `atomic`'s.
class atomic_flag {
 public:
  ATOMSMITH_DETAIL_CONSTEXPR atomic_flag() noexcept : word_(0) {}
  /// Initialisation is not atomic.
  ATOMSMITH_DETAIL_CONSTEXPR atomic_flag(bool set) noexcept : word_(set ? 1 : 0) {}
  atomic_flag(const atomic_flag&) = delete;
  atomic_flag& operator=(const atomic_flag&) = delete;
  atomic_flag& operator=(const atomic_flag&) volatile = delete;

  /// Whether the flag is set.
  template <class... Options>
  ATOMSMITH_DETAIL_FN constexpr bool test(Options... options) const volatile noexcept {
    return ::atomsmith::load(word(), options...) != 0;
  }

  /// Sets the flag, and returns whether it was set before.
  template <class... Options>
  ATOMSMITH_DETAIL_FN constexpr bool test_and_set(Options... options) volatile noexcept {
    return ::atomsmith::exchange(word(), 1U, options...) != 0;
  }

  /// Clears the flag.
  template <class... Options>
  ATOMSMITH_DETAIL_FN constexpr void clear(Options... options) volatile noexcept {
    ::atomsmith::store(word(), 0U, options...);
  }

  /// Returns once the flag differs from `old`.
  template <class... Options>
  ATOMSMITH_DETAIL_FN constexpr detail::wait_result<Options...> wait(bool old, Options... options) const
      volatile noexcept {
    return ::atomsmith::wait(word(), old ? 1U : 0U, options...);
  }
  /// Wakes at least one waiter.
  ATOMSMITH_DETAIL_FN constexpr void notify_one() volatile noexcept { ::atomsmith::notify_one(word()); }
  /// Wakes all waiters.
  ATOMSMITH_DETAIL_FN constexpr void notify_all() volatile noexcept { ::atomsmith::notify_all(word()); }

 private:
  using cell = detail::choose_t<detail::backend::volatile_is_free, volatile unsigned, unsigned>;

  ATOMSMITH_DETAIL_FN constexpr cell* word() const volatile { return const_cast<cell*>(&word_); }

  // A whole word, since GPUs cannot exchange a byte.
  unsigned word_;
};

}  // namespace atomsmith
