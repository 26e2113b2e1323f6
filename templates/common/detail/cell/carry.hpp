// A 64-bit sum as two 32-bit ones, for a cell that nothing reads meanwhile.
#pragma once

#include "../plan/table_methods.hpp"
#include "rewrite_algorithms.hpp"

namespace atomsmith::detail {

template <class Target, class Op, class Type, class Call>
ATOMSMITH_DETAIL_CONSTEXPR bool adds_in_halves() {
  if constexpr ((Call::policies & unread_bit) == 0 || is_whole_value<Type> ||
                !offers<Op>(table_algorithm::carry, Type::id)) {
    return false;
  } else {
    return route_of<Target, Op, Type, Call>().kind == lowering::cas_loop &&
           route_of<Target, Op, unsigned_type<bits32>, Call>().kind == lowering::native;
  }
}

/// Whoever makes the lower half wrap around passes the carry on, so the halves add up in any order.
template <class Backend, class Op, class Call>
ATOMSMITH_DETAIL_FN void add_in_halves(bits64* cell, bits64 operand) {
  using half = unsigned_type<bits32>;
  auto* const halves = static_cast<bits32*>(static_cast<void*>(cell));
  const auto low = static_cast<bits32>(operand);
  const bits32 old = follow_route<Backend, Op, half, typename Call::template step<Call::order>>(halves, low);
  const auto high = static_cast<bits32>((operand + old) >> 32);
  if (high != 0) follow_route<Backend, Op, half, Call>(halves + 1, high);
}

}  // namespace atomsmith::detail
