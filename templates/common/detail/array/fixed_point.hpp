// Floats to and from fixed point. It uses integers alone, so no processor or compiler flag can change a bit.
#pragma once

#include "../plan/numeric.hpp"

namespace atomsmith::detail::scatter {

/// A finite number: `magnitude` times two to the `power`.
struct scaled_integer {
  bool negative;
  bits64 magnitude;
  int power;
};

ATOMSMITH_DETAIL_FN int bit_length(bits64 value) {
  int length = 0;
  ATOMSMITH_DETAIL_UNROLLED
  for (int step = 32; step > 0; step /= 2) {
    if (value >> step != 0) {
      value >>= step;
      length += step;
    }
  }
  return length + static_cast<int>(value);
}

/// `value` times two to the `power`, without the bits that leave the word.
ATOMSMITH_DETAIL_FN bits64 shifted(bits64 value, int power) {
  return power <= -64 || power >= 64 ? 0 : power < 0 ? value >> -power : value << power;
}

/// `value` over two to the `power`, which is positive, rounded to nearest even. The value is below 2^63.
ATOMSMITH_DETAIL_FN bits64 rounded_down_by(bits64 value, int power) {
  return power >= 64 ? 0 : (value + ((bits64{1} << (power - 1)) - 1) + (value >> power & 1)) >> power;
}

/// A cell's sum, in units that follow from its largest term. It has one word for `float` and two for `double`.
template <class Float>
class fixed_point {
  using ieee = format<Float>;
  using bits = typename ieee::bits;
  static constexpr int digits = ieee::fraction_bits + 1;
  static constexpr auto top_exponent = static_cast<unsigned>(ieee::infinity >> ieee::fraction_bits);
  /// Added to an exponent field, it gives the power of the last place.
  static constexpr int bias = -static_cast<int>(top_exponent / 2) - ieee::fraction_bits;

  /// How many bits of each word a term may fill. The rest are for carries.
  int word_bits_;

  ATOMSMITH_DETAIL_FN int unit(unsigned scale) const {
    return static_cast<int>(scale) + bias + digits - words * word_bits_;
  }

 public:
  static constexpr int words = sizeof(Float) / 4;
  /// With more, a term would have fewer bits than a `Float`.
  static constexpr bits64 most_terms = (bits64{1} << 35) - 1;

  // A cell's scale is the largest of its terms' scales. These are -0, the exponent fields, and the numbers that are not
  // finite.
  enum : unsigned { negative_zero = 0, positive_infinity = top_exponent, negative_infinity, not_a_number };

  /// For so many terms, and the cell's old value.
  ATOMSMITH_DETAIL_HOST_FN explicit fixed_point(bits64 terms) : word_bits_(62 - bit_length(terms)) {}

  static ATOMSMITH_DETAIL_FN unsigned scale_of(bits value) {
    const auto exponent = static_cast<unsigned>((value & ieee::infinity) >> ieee::fraction_bits);
    if (exponent == 0) return value == ieee::sign ? unsigned{negative_zero} : 1;
    if (exponent != top_exponent) return exponent;
    return (value & ieee::fraction) != 0 ? not_a_number
           : (value & ieee::sign) != 0   ? negative_infinity
                                         : positive_infinity;
  }

  static ATOMSMITH_DETAIL_FN scaled_integer taken_apart(bits value) {
    const auto exponent = static_cast<int>((value & ieee::infinity) >> ieee::fraction_bits);
    const bits64 leading = exponent != 0 ? ieee::fraction + 1 : 0;
    return {(value & ieee::sign) != 0, (value & ieee::fraction) | leading, (exponent != 0 ? exponent : 1) + bias};
  }

  /// Rounds to nearest even.
  static ATOMSMITH_DETAIL_FN bits put_together(scaled_integer number) {
    const bits sign = number.negative ? ieee::sign : 0;
    if (number.magnitude == 0) return sign;
    const int excess = bit_length(number.magnitude) - digits, least_excess = bias + 1 - number.power;
    const int dropped = excess > least_excess ? excess : least_excess;
    const auto exponent = static_cast<unsigned>(number.power + dropped - bias);
    if (exponent >= top_exponent) return sign | ieee::infinity;
    const bits64 significand = dropped > 0 ? rounded_down_by(number.magnitude, dropped) : number.magnitude << -dropped;
    // The leading bit adds one to the exponent, and so does a carry out of the rounding, up to infinity.
    return sign | static_cast<bits>((bits64{exponent - 1} << ieee::fraction_bits) + significand);
  }

  /// What a term adds to one word of a cell. Beside a negative infinity, all that matters is whether there is a
  /// positive one.
  ATOMSMITH_DETAIL_FN bits64 part_of(bits value, unsigned scale, int word) const {
    if (scale >= top_exponent) return value == ieee::infinity ? 1 : 0;
    const scaled_integer term = taken_apart(value);
    const int shift = term.power - unit(scale);
    bits64 part = shift < 0 ? rounded_down_by(term.magnitude, -shift) : term.magnitude;
    part = shifted(part, (shift < 0 ? 0 : shift) - word * word_bits_);
    if (word + 1 < words) part &= (bits64{1} << word_bits_) - 1;
    return term.negative ? 0 - part : part;
  }

  /// The sum over `count`, which is 1 for the sum itself.
  ATOMSMITH_DETAIL_FN bits quotient(array<bits64, words> sum, unsigned scale, bits64 count) const {
    if (scale == negative_zero) return ieee::sign;
    if (scale == positive_infinity) return ieee::infinity;
    if (scale == negative_infinity && sum[0] == 0) return ieee::sign | ieee::infinity;
    if (scale > top_exponent) return ieee::quiet_nan;
    const scaled_integer total = joined(sum, scale);
    return put_together(count == 1 || total.magnitude == 0 ? total : divided(total, count));
  }

 private:
  /// Of bits that do not fit, it notes in the last place whether any is set, which is all that rounding needs.
  ATOMSMITH_DETAIL_FN scaled_integer joined(array<bits64, words> sum, unsigned scale) const {
    if constexpr (words == 1) {
      const bool negative = sum[0] >> 63 != 0;
      return {negative, negative ? 0 - sum[0] : sum[0], unit(scale)};
    } else {
      const auto carried = [this](bits64 low) {
        return static_cast<bits64>(static_cast<long long>(low) >> word_bits_);
      };
      const bool negative = (sum[1] + carried(sum[0])) >> 63 != 0;
      if (negative) sum = {{0 - sum[0], 0 - sum[1]}};
      const bits64 high = sum[1] + carried(sum[0]), low = sum[0] & ((bits64{1} << word_bits_) - 1);
      const int room = 63 - bit_length(high), dropped = room < word_bits_ ? word_bits_ - room : 0;
      const bits64 sticky = (low & ((bits64{1} << dropped) - 1)) != 0 ? 1 : 0;
      return {negative, high << (word_bits_ - dropped) | low >> dropped | sticky, unit(scale) + dropped};
    }
  }

  /// Long division, until the quotient has more bits than any float.
  static ATOMSMITH_DETAIL_FN scaled_integer divided(scaled_integer total, bits64 count) {
    bits64 whole = total.magnitude / count, rest = total.magnitude % count;
    ATOMSMITH_DETAIL_ROLLED
    while (whole >> (digits + 2) == 0) {
      // The count has 35 bits at most, so the rest has room for 28 more.
      const int room = 63 - bit_length(whole), step = room < 28 ? room : 28;
      whole = whole << step | (rest << step) / count;
      rest = (rest << step) % count;
      total.power -= step;
    }
    return {total.negative, whole | (rest != 0 ? 1 : 0), total.power};
  }
};

}  // namespace atomsmith::detail::scatter
