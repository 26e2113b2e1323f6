// The formula of `log_add_exp`. It needs no <cmath>, which NVRTC lacks and which is slow to parse.
#pragma once

#include "numeric.hpp"

namespace atomsmith::detail {

/// `first + x * (second + x * ...)`. Each step can be fused in only one way, so all call sites round alike.
template <class T, class... Rest>
ATOMSMITH_DETAIL_FN T polynomial([[maybe_unused]] T x, double first, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) return static_cast<T>(first);
  else return static_cast<T>(first) + x * detail::polynomial(x, rest...);
}

/// exp(-x), for an `x` from zero up to where that is no longer a normal number.
template <class T>
ATOMSMITH_DETAIL_FN T exp_of_negated(T x) {
  using layout = format<T>;
  // Adding this rounds to a whole number, and leaves that in the lowest bits.
  constexpr auto rounder = static_cast<T>(3ULL << (layout::fraction_bits - 1));
  const T rounded = sum(product(x, static_cast<T>(1.4426950408889634)), rounder);
  const T halvings = sum(rounded, -rounder);
  // The first part of log(2) is so short that its product does not round.
  const T rest = sum(product(halvings, T(0.693145751953125)), -x) + halvings * static_cast<T>(1.4286068203094173e-6);
  T near_one;
  if constexpr (sizeof(T) == 4) {
    near_one = polynomial(rest, 1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040);
  } else {
    near_one = polynomial(rest, 1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
                          1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
  }
  return from_bits<T>(to_bits(near_one) - (to_bits(rounded) << layout::fraction_bits));
}

/// log(1 + x), for an `x` from 0 to 1.
template <class T>
ATOMSMITH_DETAIL_FN T log_of_one_plus(T x) {
  if constexpr (sizeof(T) == 4) {
    // It meets the function at Chebyshev's nodes, and spares the division below.
    return product(x, polynomial(x, 1, -0.49999997, 0.333328419, -0.249865262, 0.198541062, -0.158475657, 0.115618454,
                                 -0.066757725, 0.0252240543, -0.0044662116));
  } else {
    // The series of 2 * atanh(ratio).
    const T ratio = x / sum(T(2), x);
    return product(
        ratio, polynomial(product(ratio, ratio), 2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15,
                          2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25, 2.0 / 27, 2.0 / 29, 2.0 / 31));
  }
}

/// log(exp(a) + exp(b)).
template <class T>
ATOMSMITH_DETAIL_FN T log_sum_exp(T a, T b) {
  static_assert(is_float<T>, "log_sum_exp takes floats");
  const T high = a < b ? b : a;
  const auto gap = to_bits(sum(a, -b)) & ~format<T>::sign;
  // One test finds an infinity, a NaN, and a gap so wide that the lower number counts for nothing.
  if (gap > to_bits(T(sizeof(T) == 4 ? 86 : 707))) return is_nan(a) ? a : is_nan(b) || below(a, b) ? b : a;
  return sum(high, log_of_one_plus(exp_of_negated(from_bits<T>(gap))));
}

}  // namespace atomsmith::detail
