// The library's real host back end, with the compiler's atomic builtins sent to a model. Include this first:
// Relacy redefines `new`, `delete` and the names of the orders, so the library must come before it.
#pragma once

#include <cstdint>
#include <type_traits>

namespace schedules {

enum class Access { load, store, exchange, add, compare_exchange };

struct Request {
  Access access;
  /// One of the compiler's `__ATOMIC_` constants, as is `failure_order`.
  int order;
  std::uint64_t operand = 0;
  std::uint64_t expected = 0;
  int failure_order = __ATOMIC_RELAXED;
};

/// Carries out the request, and gives the old value. model.hpp defines it.
inline std::uint64_t perform(const volatile void* address, Request request);

template <class T>
std::remove_cv_t<T> perform_on(T* address, Request request) {
  return static_cast<std::remove_cv_t<T>>(perform(address, request));
}

template <class T, class Value>
bool compare_exchange(T* address, Value* expected, Value desired, int order, int failure_order) {
  const Value wanted = *expected;
  *expected = perform_on(address, {Access::compare_exchange, order, desired, wanted, failure_order});
  return *expected == wanted;
}

}  // namespace schedules

#define SCHEDULES_PERFORM(address, access, ...) \
  ::schedules::perform_on(address, {::schedules::Access::access, __VA_ARGS__})
#define __atomic_load_n(address, order) SCHEDULES_PERFORM(address, load, order)
#define __atomic_store_n(address, value, order) SCHEDULES_PERFORM(address, store, order, value)
#define __atomic_exchange_n(address, value, order) SCHEDULES_PERFORM(address, exchange, order, value)
#define __atomic_fetch_add(address, value, order) SCHEDULES_PERFORM(address, add, order, value)
#define __atomic_compare_exchange_n(address, expected, desired, weak, order, failure_order) \
  ::schedules::compare_exchange(address, expected, desired, order, failure_order)

#include <atomsmith/sync.hpp>

#undef __atomic_load_n
#undef __atomic_store_n
#undef __atomic_exchange_n
#undef __atomic_fetch_add
#undef __atomic_compare_exchange_n
