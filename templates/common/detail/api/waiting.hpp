// Waiting for a value, and waking those who wait.
#pragma once

#include "../sync/polling.hpp"
#include "actions.hpp"

namespace atomsmith {
namespace detail {

/// A `wait` that can give up says whether the value has changed.
template <class... Options>
using wait_result = choose_t<(is_same<Options, time_limit> || ...), bool, void>;

template <class T>
struct differs_from {
  const T& old;

  ATOMSMITH_DETAIL_FN bool operator()(const T& value) const { return !detail::same_value(value, old); }
};

ATOMSMITH_NO_EXEC_CHECK
template <class T, class Predicate>
ATOMSMITH_DETAIL_FN bool holds(Predicate& predicate, const T& value) {
  return static_cast<bool>(predicate(value));
}

/// Loads until a value `passes`, and returns false if the time was up first.
template <bool ReadOnly, class Defaults, class Place, class Test, class... Options>
ATOMSMITH_DETAIL_FN bool poll_place(Place place, Test passes, Options... options) {
  using list = option_list<besides_tags<backoff, time_limit>, Options...>;
  const patience asked{list::template given<backoff> == 0, list::template given<time_limit> != 0,
                       detail::first_option<backoff>(options..., backoff{}),
                       detail::first_option<time_limit>(options..., time_limit(0ULL)).nanoseconds};
  const auto load = with<loading<ReadOnly>, Defaults>(list::as_tag(options)...);
  const auto look = [&]() ATOMSMITH_DETAIL_INLINED { return passes(load(place)); };
  return detail::poll<backend, awaited::value>(asked, shared_beds<backend>::of(place.object), look);
}

/// Gives the last value that it read.
template <bool ReadOnly, class Defaults, class Place, class Predicate, class... Options>
ATOMSMITH_DETAIL_FN auto wait_at(Place place, Predicate& predicate, Options... options) {
  using T = typename Place::value_type;
  uninitialised<T> seen;
  const auto passes = [&](const T& value) ATOMSMITH_DETAIL_INLINED {
    in_units<T>::copy(detail::address_of(seen.value), detail::address_of(value));
    return detail::holds(predicate, seen.value);
  };
  detail::poll_place<ReadOnly, Defaults>(place, passes, options...);
  return seen.value;
}

template <bool ReadOnly, class Defaults, class Place, class T, class... Options>
ATOMSMITH_DETAIL_FN constexpr wait_result<Options...> wait_for_change(Place place, const T& old, Options... options) {
  if constexpr (constant::can_hold<T>) {
    // A wait that would never end goes on to what is no constant.
    if (__builtin_is_constant_evaluated() && !constant::same_value(constant::load(place), old)) {
      return static_cast<wait_result<Options...>>(true);
    }
  }
  return static_cast<wait_result<Options...>>(
      detail::poll_place<ReadOnly, Defaults>(place, differs_from<T>{old}, options...));
}

}  // namespace detail

/// Returns once `*address` differs from `old`. The order is `relaxed`, `acquire` or `seq_cst`. It also takes
/// a `backoff`, and a `time_limit`, with which it returns whether the value differs.
template <class T, class... Options>
ATOMSMITH_DETAIL_FN constexpr detail::wait_result<Options...> wait(T* address, detail::bare_t<T> old,
                                                                   Options... options) {
  return detail::wait_for_change<detail::is_const<T>, detail::default_call<>>(detail::place_of(address), old,
                                                                              options...);
}

/// Returns the first value of `*address` that it finds to satisfy `predicate`. The options are those of `wait`.
/// Once a `time_limit` has passed, it returns the last value that it read.
template <class T, class Predicate, class... Options>
ATOMSMITH_DETAIL_FN detail::bare_t<T> wait_until(T* address, Predicate predicate, Options... options) {
  detail::backend::require_callable<detail::bare_t<T>, Predicate>();
  return detail::wait_at<detail::is_const<T>, detail::default_call<>>(detail::place_of(address), predicate, options...);
}

/// Wakes at least one of this process's threads that wait on `address`. Other waiters see the store by themselves.
template <class T>
ATOMSMITH_DETAIL_FN constexpr void notify_one(T* address) {
  if (!__builtin_is_constant_evaluated()) detail::shared_beds<detail::backend>::notify(address);
}

/// Wakes all of this process's threads that wait on `address`. Other waiters see the store by themselves.
template <class T>
ATOMSMITH_DETAIL_FN constexpr void notify_all(T* address) {
  if (!__builtin_is_constant_evaluated()) detail::shared_beds<detail::backend>::notify(address);
}

}  // namespace atomsmith
