// The class of fixed_sum.hpp, which also tells the rest of the library what type it is.
#pragma once

#include "../../atomic.hpp"

namespace atomsmith {

/// Sums `float`s or `double`s in fixed point, so that the result has the same bits for any order of additions, launch
/// shape and back end. The magnitudes of the terms should add up to at most 2^`Exponent`.
///
/// Each term is rounded to the nearest multiple of 2^(`Exponent` - 51), and those are added exactly. A sum that goes
/// too far past the bound, or gets a term that is not finite, stays NaN from then on. It is never wrong.
///
/// It is a type of cell like `double`, with the operations `add` and `sub`, and a term converts to it. So it can be
/// given to `reduce_add`, `reduce_row`, `block_combiner` and their likes. It is trivial, and all-zero bytes are an
/// empty sum.
template <class T, int Exponent>
class fixed_sum {
  static constexpr bool of_floats = detail::is_same<T, float>;
  static_assert(of_floats || detail::is_same<T, double>, "fixed_sum is for float and double");
  // Every sum is then a normal number, and it makes no difference whether subnormal terms are flushed to zero.
  static_assert(of_floats ? Exponent >= -74 && Exponent <= 125 : Exponent >= -970 && Exponent <= 1021,
                "the Exponent of a fixed_sum must be from -74 to 125 for float, and from -970 to 1021 for double");

  // An integer would wrap around unnoticed. So the sum is kept as a double, scaled until its unit is 2^971, the last
  // place of the largest double. Every multiple of that unit is either a double or too large for one. An addition is
  // therefore exact or overflows, wherever it is made, and no later one turns an infinity or a NaN back into a number.
  static constexpr int scale = 1022 - Exponent;

  using format = detail::format<double>;
  using bits = typename format::bits;

 public:
  using value_type = T;

  fixed_sum() = default;

  /// The sum of one term.
  ATOMSMITH_DETAIL_FN fixed_sum(T term) noexcept {
    const double scaled = times_power_of_two<scale>(term);
    // From 2^1023 on, the last place is the unit, so going there and back rounds to it.
    const double anchor = as_double((detail::bit_cast<bits>(scaled) & format::sign) | power_of_two(1023));
    scaled_ = detail::sum(detail::sum(scaled, anchor), -anchor);
  }

  /// Adds a term or a whole sum to one that this thread has to itself. It is not atomic.
  ATOMSMITH_DETAIL_FN fixed_sum& operator+=(fixed_sum other) noexcept {
    scaled_ = detail::sum(scaled_, other.scaled_);
    return *this;
  }

  /// False once the sum has overflowed or got a term that is not finite. Unlike `isnan`, it survives fast-math flags.
  ATOMSMITH_DETAIL_FN bool is_finite() const noexcept {
    return (detail::bit_cast<bits>(scaled_) & format::infinity) != format::infinity;
  }

  /// The sum, rounded to nearest even, or NaN unless it `is_finite`. Every addition must happen before it.
  ATOMSMITH_DETAIL_FN T value() const noexcept {
    if (!is_finite()) return detail::bit_cast<T>(detail::format<T>::quiet_nan + 0);
    return static_cast<T>(times_power_of_two<-scale>(scaled_));
  }

 private:
  static ATOMSMITH_DETAIL_FN double as_double(bits raw) { return detail::bit_cast<double>(raw); }

  static ATOMSMITH_DETAIL_CONSTEXPR bits power_of_two(int exponent) {
    return static_cast<bits>(exponent + 1023) << format::fraction_bits;
  }

  template <int Power>
  static ATOMSMITH_DETAIL_FN double times_power_of_two(double number) {
    if constexpr (Power >= -1022 && Power <= 1023) return detail::product(number, as_double(power_of_two(Power)));
    else return times_power_of_two<Power - Power / 2>(times_power_of_two<Power / 2>(number));
  }

  alignas(8) double scaled_;
};

}  // namespace atomsmith
