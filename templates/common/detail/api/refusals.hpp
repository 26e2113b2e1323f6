// Why a call does not exist for a type. Each function returns `auto`, so that its error comes before any that follow.
#pragma once

#include "../plan/evaluate.hpp"

namespace atomsmith::detail {

template <class T, class = void> inline constexpr bool looks_complex = false;
template <class T>
inline constexpr bool looks_complex<T, void_t<decltype(T().imag()), typename T::value_type>> = true;

template <class Op, class T>
ATOMSMITH_DETAIL_CONSTEXPR auto refuse_operation() {
  if constexpr (formula<Op>::is_plain) {
    static_assert(never<T>,
                  "this operation does not exist for this type: Op must be a tag of op::, or a function object "
                  "that takes (old, operand) and returns the new value");
  } else if constexpr (!is_same<type_of<T>, void>) {
    static_assert(never<T>,
                  "this operation does not exist for this type: the type is known, but has only the operations that "
                  "the reference lists for it; fetch_update takes any function");
  } else if constexpr (is_pointer<T>) {
    static_assert(never<T>, "this operation does not exist for this type: the spec has no pointers of this width");
  } else if constexpr (is_integer<T> || is_float<T> || is_long_double<T> || __is_enum(T) || is_same<T, bool>) {
    static_assert(never<T>,
                  "this operation does not exist for this type: the spec that made these headers leaves the type out");
  } else if constexpr (looks_complex<T>) {
    static_assert(never<T>,
                  "this operation does not exist for this type: a complex number needs complex.hpp, and parts that "
                  "are float or double");
  } else if constexpr (!is_same<typename member_x<T>::type, void> && !is_same<typename member_y<T>::type, void>) {
    static_assert(never<T>,
                  "this operation does not exist for this type: a vector holds nothing but x, y, z and w, all of "
                  "one integer or floating-point type, and has no padding");
  } else {
    static_assert(never<T>,
                  "this operation does not exist for this type: the spec does not know the type; name it there, "
                  "or use fetch_update or a function object");
  }
}

template <class Type> inline constexpr bool has_components = false;
template <class T, class Element> inline constexpr bool has_components<components_of<T, Element>> = true;

template <class Op, class T> inline constexpr bool lacks_operation = !has_formula<Op, type_for<Op, T>>();
template <class T> inline constexpr bool lacks_operation<void, T> = false;

/// `Reduction` is the operation of a call that returns nothing, or `void`.
template <class Reduction, class T>
ATOMSMITH_DETAIL_CONSTEXPR auto refuse_size() {
  if constexpr (has_components<type_of<T>>) {
    static_assert(never<T>,
                  "no target has atomics of this size: store_* and reduce_* update such a vector component by "
                  "component; for the whole of it, use atomic<T>, or give atomic_ref a lock_table");
  } else if constexpr (lacks_operation<Reduction, T>) {
    refuse_operation<Reduction, T>();
  } else {
    static_assert(never<T>, "no target has atomics of this size: use atomic<T>, or give atomic_ref a lock_table");
  }
}

}  // namespace atomsmith::detail
