// The type that carries a call's order, scope, space, policies and form to the layers below.
#pragma once

#include "tags.hpp"

namespace atomsmith::detail {

ATOMSMITH_DETAIL_CONSTEXPR thread_scope scope_with_neighbours(thread_scope scope, space_id space) {
  const thread_scope least = space == space_id::shared ? thread_scope_block : thread_scope_device;
  return descends(scope, least) ? least : scope;
}

template <memory_order Order, thread_scope Scope, space_id Space, unsigned Policies, form_id Form>
struct call {
  static constexpr memory_order order = Order;
  static constexpr thread_scope scope = Scope;
  static constexpr space_id space = Space;
  static constexpr unsigned policies = Policies;
  static constexpr form_id form = Form;
  static constexpr bool contended = (Policies & contended_bit) != 0;

  template <memory_order Other> using with_order = call<Other, Scope, Space, Policies, Form>;
  template <thread_scope Other> using with_scope = call<Order, Other, Space, Policies, Form>;
  template <space_id Other> using with_space = call<Order, Scope, Other, Policies, Form>;
  template <form_id Other> using with_form = call<Order, Scope, Space, Policies, Other>;
  template <unsigned Other> using with_policies = call<Order, Scope, Space, Other | (Policies & volatile_bit), Form>;
  using uncontended = with_policies<Policies & ~unsigned{contended_bit | read_first_bit}>;
  /// For the loads and swaps that another operation is made of.
  template <memory_order Other> using step = call<Other, Scope, Space, Policies & volatile_bit, form_id::fetch>;
  /// Every call that is made from this one stays volatile.
  using as_volatile = call<Order, Scope, Space, Policies | volatile_bit, Form>;
  /// The type through which a builtin must reach a cell that holds a `T`.
  template <class T> using accessed = choose_t<(Policies & volatile_bit) != 0, volatile T, T>;

  // What is worked out from a call belongs here. In an alias outside, such as `Call::with_scope<f(Call::scope)>`, it
  // crashes clang 21 at random once `Call` is itself such an alias.
  using outside_shared = with_space<Space == space_id::generic ? space_id::global : Space>;
  template <bool Acquires> using reading =
      step<Acquires && acquires(Order) ? memory_order::acquire : memory_order::relaxed>;
  template <bool HasNeighbours> using on_word = with_scope<HasNeighbours ? scope_with_neighbours(Scope, Space) : Scope>;
};

template <thread_scope Scope = thread_scope_system>
using default_call = call<memory_order::seq_cst, Scope, space_id::generic, 0, form_id::fetch>;

/// What a call does to memory, which decides the orders that it can have.
enum class access { read, write, read_write, compare };

/// The part of an order that an access can have.
ATOMSMITH_DETAIL_CONSTEXPR memory_order fitted(access kind, memory_order order) {
  if (order == memory_order::seq_cst) return order;
  const bool acquire = (acquires(order) || order == memory_order::consume) && kind != access::write;
  const bool release = releases(order) && kind != access::read;
  if (acquire) return release ? memory_order::acq_rel : memory_order::acquire;
  return release ? memory_order::release : memory_order::relaxed;
}

/// One order that serves a compare-exchange both when it succeeds and when it fails.
ATOMSMITH_DETAIL_CONSTEXPR memory_order merged(memory_order success, memory_order failure) {
  if (success == memory_order::seq_cst || failure == memory_order::relaxed) return success;
  if (failure == memory_order::seq_cst) return failure;
  return releases(success) ? memory_order::acq_rel : memory_order::acquire;
}

}  // namespace atomsmith::detail
