// A float sum in which subnormals count, at nearly the speed of the instructions that flush them to zero.
//
// Beside a term of ordinary size, all that is flushed is less than the rounding error. So only zeros and tiny terms
// need care.
#pragma once

#include "rewrite_algorithms.hpp"

namespace atomsmith::detail {

template <class Type, bool = Type::is_vector> struct element_of : type_is<Type> {};
template <class Type> struct element_of<Type, true> : type_is<typename Type::element> {};

template <class Call> using keeping_subnormals = typename Call::template with_policies<keep_subnormals_bit>;

/// Whether the call asks for this, and its route is an instruction that flushes.
template <class Target, class Op, class Type, class Call>
ATOMSMITH_DETAIL_CONSTEXPR bool must_mend_subnormals() {
  if constexpr ((Call::policies & mend_subnormals_bit) == 0 || Call::form != form_id::store) {
    return false;
  } else {
    constexpr route way = route_of<Target, Op, Type, Call>();
    return is_float<typename element_of<Type>::type::value> && way.by == mechanism::instruction &&
           !(way == route_of<Target, Op, Type, keeping_subnormals<Call>>());
  }
}

template <class Backend, class Op, class Element, class Call, class Bits>
ATOMSMITH_DETAIL_OUT_OF_LINE void add_without_flushing(Bits* cell, Bits operand) {
  follow_route<Backend, Op, Element, keeping_subnormals<Call>>(cell, operand);
}

template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN void add_mending_subnormals(Bits* cell, Bits operand) {
  using element = typename element_of<Type>::type;
  using ieee = format<typename element::value>;
  using part = typename element::bits;
  using parts = array<part, Type::element_count>;
  using flushing = typename Call::template with_policies<0>;
  constexpr part smallest_normal = ieee::fraction + 1, smallest_ordinary = smallest_normal * (ieee::fraction_bits + 4);
  const auto magnitude = [](part value) { return value & ~ieee::sign; };

  auto rests = detail::bit_cast<parts>(operand);
  bool is_ordinary = true;
  ATOMSMITH_DETAIL_UNROLLED
  for (int k = 0; k < Type::element_count; ++k) is_ordinary &= magnitude(rests[k]) >= smallest_ordinary;
  if (ATOMSMITH_DETAIL_LIKELY(is_ordinary)) return void(follow_route<Backend, Op, Type, flushing>(cell, operand));

  if constexpr (Backend::always_flushes && Type::is_vector) {
    // Zeros are common, so a vector with some takes the instruction too. Its old value shows what it flushed, which is
    // added again.
    parts sent = rests;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Type::element_count; ++k) {
      const bool is_tiny = magnitude(rests[k]) != 0 && magnitude(rests[k]) < smallest_ordinary;
      if (is_tiny) sent[k] = ieee::sign;
      else rests[k] = ieee::sign;
    }
    using fetching = typename flushing::template with_form<form_id::element>;
    const auto old =
        detail::bit_cast<parts>(follow_route<Backend, Op, Type, fetching>(cell, detail::bit_cast<Bits>(sent)));
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Type::element_count; ++k) {
      if (magnitude(old[k]) != 0 && magnitude(old[k]) < smallest_normal) {
        rests[k] = result_of<Op, element>(old[k], rests[k]);
      }
    }
  }
  ATOMSMITH_DETAIL_UNROLLED
  for (int k = 0; k < Type::element_count; ++k) {
    // Adding -0 changes nothing, and adding +0 changes only a -0. Nothing need wait for that swap.
    part* const own = reinterpret_cast<part*>(cell) + k;
    if (part minus_zero = ieee::sign; rests[k] == 0) swap_word<Backend, flushing>(own, minus_zero, part{0});
    else if (rests[k] != minus_zero) detail::add_without_flushing<Backend, Op, element, flushing>(own, rests[k]);
  }
}

}  // namespace atomsmith::detail
