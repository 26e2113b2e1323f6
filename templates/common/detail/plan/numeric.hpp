// The vocabulary of the spec's formulas. Floats are judged by their bits, which fast-math flags leave alone.
#pragma once

#include "../base/bits.hpp"

namespace atomsmith::detail {

/// A formula's `U`: unsigned, and wide enough that promotion cannot make it signed.
template <class T>
#ifdef ATOMSMITH_DETAIL_INT128
using wrapping_t = choose_t<(sizeof(T) <= 4), unsigned, choose_t<sizeof(T) == 8, bits64, uint128>>;
#else
using wrapping_t = choose_t<(sizeof(T) <= 4), unsigned, bits64>;

// No C++ type matches the 128-bit integers then, but their bits still carry other 16-byte cells.
using int128 = bits128;
using uint128 = bits128;
#endif

template <class T> inline constexpr unsigned width = 8 * sizeof(T);

/// `double`, which has the sign and the NaNs of a `long double`. As it depends on `T`, an include instantiates nothing.
template <class T> using double_for = choose_t<is_long_double<T>, double, T>;

/// The IEEE layout of `float` or `double`.
template <class T>
struct format {
  using bits = bits_t<sizeof(T)>;
  static constexpr int fraction_bits = sizeof(T) == 4 ? 23 : 52;
  static constexpr bits sign = bits{1} << (width<T> - 1);
  static constexpr bits fraction = (bits{1} << fraction_bits) - 1;
  static constexpr bits infinity = (sign - 1) & ~fraction;
  static constexpr bits quiet_nan = infinity | bits{1} << (fraction_bits - 1);
};

template <class T>
ATOMSMITH_DETAIL_FN constexpr T from_bits(bits_t<sizeof(T)> bits) {
  if constexpr (is_cell_size<sizeof(T)> && __is_trivially_copyable(T)) {
    if (__builtin_is_constant_evaluated()) return __builtin_bit_cast(T, bits);
  }
  return detail::bit_cast<T>(bits);
}

template <class T>
ATOMSMITH_DETAIL_FN constexpr bits_t<sizeof(T)> to_bits(const T& value) {
  if constexpr (is_cell_size<sizeof(T)> && __is_trivially_copyable(T)) {
    if (__builtin_is_constant_evaluated()) return __builtin_bit_cast(bits_t<sizeof(T)>, value);
  }
  return detail::bit_cast<bits_t<sizeof(T)>>(value);
}

#ifdef ATOMSMITH_DETAIL_MISCOMPILES_SATURATION
template <class T>
ATOMSMITH_DETAIL_FN T hidden_highest() {
  const volatile T limit = static_cast<T>(~T{0});
  return limit;
}
#endif

/// The largest finite value.
template <class T>
ATOMSMITH_DETAIL_FN constexpr T highest() {
  using U = wrapping_t<T>;
#ifdef ATOMSMITH_DETAIL_MISCOMPILES_SATURATION
  if constexpr (is_integer<T> && !is_signed<T>) {
    if (!__builtin_is_constant_evaluated()) return hidden_highest<T>();
  }
#endif
  if constexpr (is_float<T>) return from_bits<T>(format<T>::infinity - 1);
  else return static_cast<T>(~U(0) >> (width<U> - width<T> + is_signed<T>));
}

/// The most negative finite value.
template <class T>
ATOMSMITH_DETAIL_FN constexpr T lowest() {
  if constexpr (is_float<T>) return -highest<T>();
  else return static_cast<T>(~highest<T>());
}

/// No value is above it.
template <class T>
ATOMSMITH_DETAIL_FN constexpr T infinity() {
  if constexpr (is_float<T>) return from_bits<T>(format<T>::infinity);
  else if constexpr (is_long_double<T>) return infinity<double_for<T>>();
  else return highest<T>();
}

/// An integer has none and gives zero, as in `std::numeric_limits`.
template <class T>
ATOMSMITH_DETAIL_FN constexpr T not_a_number() {
  if constexpr (is_float<T>) return from_bits<T>(format<T>::quiet_nan);
  else if constexpr (is_long_double<T>) return not_a_number<double_for<T>>();
  else return 0;
}

template <class T>
ATOMSMITH_DETAIL_FN constexpr bool is_nan([[maybe_unused]] T value) {
  if constexpr (is_float<T>) return (to_bits(value) & ~format<T>::sign) > format<T>::infinity;
  else if constexpr (is_long_double<T>) return is_nan(static_cast<double_for<T>>(value));
  else return false;
}

/// An unsigned integer that sorts as the float does, with -0 below +0.
template <class T>
ATOMSMITH_DETAIL_FN constexpr bits_t<sizeof(T)> sort_key(T value) {
  const auto bits = to_bits(value);
  // A mask, since GCC makes a conditional into a branch, which mixed signs mispredict.
  const auto all_if_negative = 0 - (bits >> (width<T> - 1));
  return bits ^ (all_if_negative | format<T>::sign);
}

/// `a < b` for numbers, with -0 below +0.
template <class T>
ATOMSMITH_DETAIL_FN constexpr bool below(T a, T b) {
  if constexpr (is_float<T>) {
    return sort_key(a) < sort_key(b);
  } else if constexpr (is_long_double<T>) {
    return a < b || (a == b && below(static_cast<double_for<T>>(a), static_cast<double_for<T>>(b)));
  } else {
    return a < b;
  }
}

// Once inlined, `old + operand` would fuse with a multiplication in the caller, and give another result
// than the hardware's atomic add. These round exactly once, whatever surrounds them. That takes help from the
// back end, so backends/current.hpp defines them.
template <class Float> ATOMSMITH_DETAIL_FN Float rounded_sum(Float a, Float b);
template <class Float> ATOMSMITH_DETAIL_FN Float rounded_product(Float a, Float b);

template <class T>
ATOMSMITH_DETAIL_FN constexpr T sum(T a, T b) {
  if constexpr (is_float<T>) return __builtin_is_constant_evaluated() ? a + b : rounded_sum(a, b);
  else if constexpr (is_long_double<T>) return a + b;
  else return static_cast<T>(static_cast<wrapping_t<T>>(a) + static_cast<wrapping_t<T>>(b));
}

template <class T>
ATOMSMITH_DETAIL_FN constexpr T product(T a, T b) {
  if constexpr (is_float<T>) return __builtin_is_constant_evaluated() ? a * b : rounded_product(a, b);
  else if constexpr (is_long_double<T>) return a * b;
  else return static_cast<T>(static_cast<wrapping_t<T>>(a) * static_cast<wrapping_t<T>>(b));
}

// A namespace of its own, so that a complex argument does not lead a user's call into `detail`.
namespace numbers {

/// A formula's `T` for complex cells. The operators of `std::complex` are host-only in C++17.
template <class Real>
struct complex {
  Real re, im;

  complex() = default;
  template <class Re, class Im = Real, class = require_t<!__is_class(Re)>>
  ATOMSMITH_DETAIL_CONSTEXPR complex(Re real_part, Im imaginary_part = Im())
      : re(static_cast<Real>(real_part)), im(static_cast<Real>(imaginary_part)) {}

  ATOMSMITH_DETAIL_CONSTEXPR Real real() const { return re; }
  ATOMSMITH_DETAIL_CONSTEXPR Real imag() const { return im; }

  friend ATOMSMITH_DETAIL_FN constexpr bool operator==(complex a, complex b) { return a.re == b.re && a.im == b.im; }
  friend ATOMSMITH_DETAIL_FN constexpr bool operator!=(complex a, complex b) { return !(a == b); }
  friend ATOMSMITH_DETAIL_FN constexpr complex operator+(complex a) { return a; }
  friend ATOMSMITH_DETAIL_FN constexpr complex operator-(complex a) { return {-a.re, -a.im}; }
  friend ATOMSMITH_DETAIL_FN constexpr complex operator+(complex a, complex b) {
    return {sum(a.re, b.re), sum(a.im, b.im)};
  }
  friend ATOMSMITH_DETAIL_FN constexpr complex operator-(complex a, complex b) { return a + -b; }
  friend ATOMSMITH_DETAIL_FN constexpr complex operator*(complex a, complex b) {
    return {sum(product(a.re, b.re), -product(a.im, b.im)), sum(product(a.re, b.im), product(a.im, b.re))};
  }
  // Smith's method: scaling by the divisor's larger part avoids squaring it, which could overflow.
  friend ATOMSMITH_DETAIL_FN constexpr complex operator/(complex a, complex b) {
    if ((b.re < 0 ? -b.re : b.re) < (b.im < 0 ? -b.im : b.im)) {
      a = {a.im, -a.re};
      b = {b.im, -b.re};
    }
    // A real divisor, zero included, divides each part by itself.
    if (b.im == 0) return {a.re / b.re, a.im / b.re};
    const Real ratio = b.im / b.re;
    const Real scale = sum(b.re, product(b.im, ratio));
    return {sum(a.re, product(a.im, ratio)) / scale, sum(a.im, -product(a.re, ratio)) / scale};
  }
};

}  // namespace numbers

using numbers::complex;

}  // namespace atomsmith::detail
