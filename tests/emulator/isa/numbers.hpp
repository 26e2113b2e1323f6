// Numbers as bits, and the arithmetic that several kinds of instruction share.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "basics.hpp"

namespace emulator {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64, std::conditional_t<sizeof(T) == 4, u32, u16>>;

/// Takes the low bits.
template <class T>
T from_bits(u64 bits) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

template <class T>
BitsOf<T> to_bits(T value) {
  return std::bit_cast<BitsOf<T>>(value);
}

/// How an instruction reads an operand, as its name spells that.
struct Type {
  /// `f`, `i`, or else `u` or `b`, which are alike.
  char kind = 'b';
  int bits = 32;
};

template <class T>
inline constexpr Type type_of{std::is_signed_v<T> && std::is_integral_v<T> ? 'i'
                              : std::is_integral_v<T>                      ? 'u'
                                                                           : 'f',
                              8 * sizeof(T)};

inline u64 low_ones(int count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

inline u64 unsigned_field(u64 bits, int at, int count) { return bits >> at & low_ones(count); }

inline i64 signed_field(i64 bits, int at, int count) {
  if (count == 0) return 0;
  const int unused = 64 - std::min(count, 64);
  return bits >> at << unused >> unused;
}

/// The ISA answers -1 where there is no such bit.
template <class T>
i32 leading_zeros(T bits) {
  return bits == 0 ? -1 : std::countl_zero(bits);
}

template <class T>
i32 trailing_zeros(T bits) {
  return bits == 0 ? -1 : std::countr_zero(bits);
}

inline i32 leading_sign_bits(i32 value) { return leading_zeros<u32>(value < 0 ? ~value : value); }

inline u32 reversed(u32 bits) {
  u32 result = 0;
  for (int bit = 0; bit < 32; ++bit) result |= (bits >> bit & 1) << (31 - bit);
  return result;
}

/// For floats, a number wins over a NaN, and -0 is less than +0.
template <class T>
T least(T a, T b) {
  if (a != a || b != b) return a == a ? a : b == b ? b : T(a + b);
  return a == b ? from_bits<T>(to_bits(a) | to_bits(b)) : a < b ? a : b;
}

template <class T>
T greatest(T a, T b) {
  if (a != a || b != b) return a == a ? a : b == b ? b : T(a + b);
  return a == b ? from_bits<T>(to_bits(a) & to_bits(b)) : a > b ? a : b;
}

/// The nearest value that the integer type has, and 0 for a NaN.
template <class Integer>
Integer saturated(f64 value) {
  using limits = std::numeric_limits<Integer>;
  return value != value ? 0 : static_cast<Integer>(std::clamp<f64>(value, limits::min(), limits::max()));
}

}  // namespace emulator
