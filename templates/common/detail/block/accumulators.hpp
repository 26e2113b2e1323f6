// The type in which the library keeps a running total. A float stops growing once its terms are below half of its
// last place: a sum of ones does so at 256 in a bfloat16, and at 2^24 in a `float`.
#pragma once

#include "../plan/conversions.hpp"
#include "../plan/evaluate.hpp"

namespace atomsmith::detail {

template <class Op> inline constexpr bool is_sum = is_same<Op, known::add>;

/// Whether a `T` is a single float, of any width.
template <class T, class Type = type_of<T>>
inline constexpr bool is_real = is_float<typename Type::value> && !never_rounds<Type>;
template <class T> inline constexpr bool is_real<T, void> = false;

/// A `T` with a `Float` in place of each narrower float, or `void`.
template <class T, class Float>
ATOMSMITH_DETAIL_CONSTEXPR auto find_widened() {
  using type = type_of<T>;
  if constexpr (is_same<type, void> || is_same<type_of<Float>, void>) {
    return type_is<void>{};
  } else if constexpr (type::is_vector) {
    using wide = typename vector_type<type_of<Float>, type::element_count>::type;
    constexpr bool is_narrow = is_real<raw<typename type::element>> && sizeof(T) < sizeof(Float) * type::element_count;
    return choose<(is_narrow && !is_same<wide, void>), raw<wide>, void>{};
  } else {
    return choose<(is_real<T> && sizeof(T) < sizeof(Float)), Float, void>{};
  }
}

template <class Op, class T, class Wide>
ATOMSMITH_DETAIL_CONSTEXPR bool gains_from_width() {
  using laws = formula<Op>;
  if constexpr (is_same<Wide, void> || laws::is_plain) {
    return false;
  } else if constexpr (!has_formula<Op, type_of<T>>() || !has_formula<Op, type_of<Wide>>()) {
    return false;
  } else {
    constexpr type_id narrow = planned_type<Op, T>::id, wide = planned_type<Op, Wide>::id;
    // An 8-bit float is not associative, since a subtotal might not fit it. In the wider type it does.
    return (laws::template associative<narrow> || is_sum<Op>) && !laws::template idempotent<narrow> &&
           laws::template associative<wide> && laws::template has_identity<wide>;
  }
}

template <class Op, class T, class Float, class Wide = typename decltype(find_widened<T, Float>())::type>
struct accumulator : choose<gains_from_width<Op, T, Wide>(), Wide, T> {};

/// What totals of `Op` on `T` are kept in, where floats are to have at least the width of `Float`.
template <class Op, class T, class Float> using accumulator_t = typename accumulator<Op, T, Float>::type;

/// A sum of vectors or complex numbers can go a part at a time, which needs no wide atomics and lets each be widened.
template <class Op, class T, class Type = planned_type<Op, T>, class = void>
struct parts_of {
  using part = T;
  static constexpr int count = 1;
};

template <class T, class Element>
struct made_of {
  using part = choose_t<Element::is_encoded, raw<Element>, typename Element::value>;
  static constexpr int count = sizeof(T) / sizeof(part);
};

template <class Op, class T, class Type>
struct parts_of<Op, T, Type, require_t<(is_sum<Op> && Type::element_count > 1)>> : made_of<T, typename Type::element> {
};
template <class Op, class T, class Element>
struct parts_of<Op, T, components_of<T, Element>, require_t<is_sum<Op> && !Element::exact>> : made_of<T, Element> {};

/// Whether a long run of `Op` in a `T`, or in a part of it, would be more accurate in `Float`s.
template <class Op, class T, class Float, class Part = typename parts_of<Op, T>::part>
inline constexpr bool stalls_before = !is_same<accumulator_t<Op, Part, Float>, Part>;

}  // namespace atomsmith::detail
