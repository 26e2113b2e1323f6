// Types whose formulas see the C++ object itself: a struct of the spec, and whatever an operation in plain C++ takes.
#pragma once

#include "../base/units.hpp"

namespace atomsmith::detail {

/// The bits of a `T` of more than 16 bytes.
template <class T>
struct alignas(T) long_bits {
  typename in_units<T>::row units;

  friend ATOMSMITH_DETAIL_FN bool operator==(const long_bits& a, const long_bits& b) {
    return in_units<T>::agree(&a, &b);
  }
  friend ATOMSMITH_DETAIL_FN bool operator!=(const long_bits& a, const long_bits& b) { return !(a == b); }
};

/// The bits of any `T`. Up to 16 bytes they are those of the cell that `atomic<T>` has.
template <class T> using bits_of = choose_t<(sizeof(T) > 16), long_bits<T>, bits_t<sizeof(T)>>;

/// It has the members of `described`.
template <class Value, bool Exact>
struct whole_value {
  using is_whole = void;
  static constexpr bool exact = Exact;
  static constexpr int element_count = 1;
  static constexpr bool is_vector = false;
  static constexpr bool is_encoded = false;
  using value = Value;
  using bits = bits_of<Value>;

  static ATOMSMITH_DETAIL_FN Value decode(const bits& raw) { return detail::bit_cast<Value>(raw); }
  static ATOMSMITH_DETAIL_FN bits encode(const Value& decoded) { return detail::bit_cast<bits>(decoded); }
};

template <class Type, class = void> inline constexpr bool is_whole_value = false;
template <class Type> inline constexpr bool is_whole_value<Type, typename Type::is_whole> = true;

}  // namespace atomsmith::detail
