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

template <class Type>
struct tiny_terms {
  using element = typename element_of<Type>::type;
  using ieee = format<typename element::value>;
  using part = typename element::bits;
  using parts = array<part, Type::element_count>;
  static constexpr part smallest_normal = ieee::fraction + 1;
  static constexpr part smallest_ordinary = smallest_normal * (ieee::fraction_bits + 4);

  static ATOMSMITH_DETAIL_FN bool is_below(part limit, part value) { return (value & ~ieee::sign) < limit; }
  static ATOMSMITH_DETAIL_FN bool is_zero(part value) { return is_below(1, value); }
};

/// A loop that combined lanes would cost every caller its registers.
template <class Backend, class Op, class Element, class Call, class Bits>
ATOMSMITH_DETAIL_OUT_OF_LINE void add_tiny_term(Bits* cell, Bits operand) {
  const Bits seen = load_bits<Backend, typename Call::template step<memory_order::relaxed>>(cell);
  retry_alone<Backend, Op, Element, Call>(cell, seen, operand);
}

template <class Backend, class Op, class Element, class Call, class Bits>
ATOMSMITH_DETAIL_FN void add_without_flushing(Bits* cell, Bits operand) {
  // Adding -0 changes nothing, and adding +0 changes only a -0. Nothing need wait for that swap.
  Bits minus_zero = format<typename Element::value>::sign;
  if (operand == 0) swap_word<Backend, Call>(cell, minus_zero, operand);
  else if (operand != minus_zero) detail::add_tiny_term<Backend, Op, Element, Call>(cell, operand);
}

/// Zeros are common, so a vector with some takes the instruction too. Its old value shows what that flushed, which is
/// added again.
template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN void add_vector_without_flushing(Bits* cell, Bits operand) {
  using tiny = tiny_terms<Type>;
  constexpr auto minus_zero = tiny::ieee::sign;
  auto rests = detail::bit_cast<typename tiny::parts>(operand);
  if constexpr (Backend::always_flushes) {
    auto sent = rests;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Type::element_count; ++k) {
      if (!tiny::is_zero(rests[k]) && tiny::is_below(tiny::smallest_ordinary, rests[k])) sent[k] = minus_zero;
      else rests[k] = minus_zero;
    }
    using fetching = typename Call::template with_form<form_id::element>;
    const auto old = detail::bit_cast<typename tiny::parts>(
        follow_route<Backend, Op, Type, fetching>(cell, detail::bit_cast<Bits>(sent)));
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Type::element_count; ++k) {
      if (!tiny::is_zero(old[k]) && tiny::is_below(tiny::smallest_normal, old[k])) {
        rests[k] = result_of<Op, typename tiny::element>(old[k], rests[k]);
      }
    }
  }
  ATOMSMITH_DETAIL_UNROLLED
  for (int k = 0; k < Type::element_count; ++k) {
    detail::add_without_flushing<Backend, Op, typename tiny::element, Call>(
        reinterpret_cast<typename tiny::part*>(cell) + k, rests[k]);
  }
}

template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN void add_mending_subnormals(Bits* cell, Bits operand) {
  using tiny = tiny_terms<Type>;
  using flushing = typename Call::template with_policies<0>;
  const auto parts = detail::bit_cast<typename tiny::parts>(operand);
  bool is_ordinary = true;
  ATOMSMITH_DETAIL_UNROLLED
  for (int k = 0; k < Type::element_count; ++k) is_ordinary &= !tiny::is_below(tiny::smallest_ordinary, parts[k]);
  if (ATOMSMITH_DETAIL_LIKELY(is_ordinary)) follow_route<Backend, Op, Type, flushing>(cell, operand);
  else if constexpr (Type::is_vector) detail::add_vector_without_flushing<Backend, Op, Type, flushing>(cell, operand);
  else detail::add_without_flushing<Backend, Op, Type, flushing>(cell, operand);
}

}  // namespace atomsmith::detail
