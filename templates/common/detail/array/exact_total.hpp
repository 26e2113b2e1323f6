// The exact sum of floats that one thread keeps. It uses integers alone, so no processor or compiler flag can change a
// bit.
#pragma once

#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// A finite number, counted in the smallest subnormals: `magnitude` times two to the `position`.
struct scaled_integer {
  bool negative;
  bits64 magnitude;
  int position;
};

template <class Float>
struct float_parts : format<Float> {
  using ieee = format<Float>;
  using bits = typename ieee::bits;
  static constexpr int digits = ieee::fraction_bits + 1;
  static constexpr int top_position = static_cast<int>(ieee::infinity >> ieee::fraction_bits) - 2;

  static ATOMSMITH_DETAIL_FN bool is_finite(bits value) { return (value & ieee::infinity) != ieee::infinity; }

  static ATOMSMITH_DETAIL_FN scaled_integer taken_apart(bits value) {
    const auto exponent = static_cast<int>((value & ieee::infinity) >> ieee::fraction_bits);
    const bits64 leading = exponent != 0 ? ieee::fraction + 1 : 0;
    return {(value & ieee::sign) != 0, (value & ieee::fraction) | leading, exponent != 0 ? exponent - 1 : 0};
  }

  /// Rounds a magnitude below 2^63 to nearest even. `ToOdd` is for a result that will be rounded again, to fewer bits:
  /// it truncates, and notes in the last place whether anything was lost.
  template <bool ToOdd>
  static ATOMSMITH_DETAIL_FN bits put_together(scaled_integer number) {
    const bits sign = number.negative ? ieee::sign : 0;
    if (number.magnitude == 0) return sign;
    const int excess = bit_length(number.magnitude) - digits;
    const int dropped = excess > -number.position ? excess : -number.position;
    if (number.position + dropped > top_position) return sign | ieee::infinity;
    bits64 significand = shifted(number.magnitude, -dropped);
    if (dropped > 0) {
      const bits64 lost = number.magnitude - shifted(significand, dropped);
      if constexpr (ToOdd) significand |= lost != 0 ? 1 : 0;
      else if (dropped < 64) significand += lost + (significand & 1) > bits64{1} << (dropped - 1) ? 1 : 0;
    }
    // The leading bit adds one to the exponent, and so does a carry out of the rounding, up to infinity.
    return sign |
           static_cast<bits>((static_cast<bits64>(number.position + dropped) << ieee::fraction_bits) + significand);
  }
};

/// Long division, until the quotient has more bits than a `double`.
ATOMSMITH_DETAIL_FN scaled_integer divided(scaled_integer total, bits64 count) {
  bits64 whole = total.magnitude / count, rest = total.magnitude % count;
  ATOMSMITH_DETAIL_ROLLED
  while (whole >> 55 == 0 && rest != 0) {
    // The count has 35 bits at most, so the rest has room for 28 more.
    const int step = least(63 - bit_length(whole), 28);
    whole = whole << step | (rest << step) / count;
    rest = (rest << step) % count;
    total.position -= step;
  }
  return {total.negative, whole | (rest != 0 ? 1 : 0), total.position};
}

/// A number in signed digits of 64 bits that stand `spacing` bits apart. The room between takes the carries of
/// `most_terms`. Only the digits from `low` and below `high` mean anything, so a sum costs what its terms span.
template <class Float>
struct exact_total {
  using parts = float_parts<Float>;
  using bits = typename parts::bits;
  static constexpr int spacing = 28, digits_of_term = sizeof(Float) == 4 ? 2 : 3, digits_of_word = 4;
  static constexpr int digit_count = parts::top_position / spacing + digits_of_word + 1;
  static constexpr bits64 most_terms = (bits64{1} << 35) - 1, low_bits = (bits64{1} << spacing) - 1;

  /// What the digits cannot tell. A NaN counts as both infinities.
  enum kind : unsigned { positive_infinity = 1, negative_infinity = 2, not_negative_zero = 4 };
  static constexpr int kind_count = 3;

  array<bits64, digit_count> digits;
  int low, high;
  unsigned kinds;

  ATOMSMITH_DETAIL_FN void clear() {
    low = high = 0;
    kinds = 0;
  }

  static ATOMSMITH_DETAIL_FN unsigned kinds_of(bits value) {
    if (parts::is_finite(value)) return value == parts::sign ? 0U : not_negative_zero;
    if ((value & parts::fraction) != 0) return positive_infinity | negative_infinity;
    return (value & parts::sign) != 0 ? negative_infinity : positive_infinity;
  }

  /// Calls `use(index, part)` for what a `number` adds to each of `Count` digits.
  template <int Count, class Use>
  static ATOMSMITH_DETAIL_FN void split(scaled_integer number, Use use) {
    const auto position = static_cast<unsigned>(number.position);
    const unsigned shift = position % spacing;
    bits64 part = number.magnitude << shift & low_bits, rest = number.magnitude >> (spacing - shift);
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k, part = rest & low_bits, rest >>= spacing) {
      use(static_cast<int>(position / spacing) + k, number.negative ? 0 - part : part);
    }
  }

  template <int Count>
  ATOMSMITH_DETAIL_FN void add(scaled_integer number) {
    if (number.magnitude == 0) return;
    reach(number.position / spacing, number.position / spacing + Count);
    split<Count>(number, [&](int index, bits64 part) ATOMSMITH_DETAIL_INLINED { digits[index] += part; });
  }

  ATOMSMITH_DETAIL_FN void add(bits value) {
    kinds |= kinds_of(value);
    if (parts::is_finite(value)) add<digits_of_term>(parts::taken_apart(value));
  }

  ATOMSMITH_DETAIL_FN void add(const exact_total& other) {
    kinds |= other.kinds;
    if (other.low == other.high) return;
    reach(other.low, other.high);
    ATOMSMITH_DETAIL_ROLLED
    for (int index = other.low; index < other.high; ++index) digits[index] += other.digits[index];
  }

  /// The sum over `count`, which is 1 for the sum itself. It spoils the digits.
  template <bool ToOdd>
  ATOMSMITH_DETAIL_FN bits rounded(bits64 count) {
    if ((kinds & (positive_infinity | negative_infinity)) != 0) {
      if ((kinds & negative_infinity) == 0) return parts::infinity;
      return (kinds & positive_infinity) == 0 ? parts::sign | parts::infinity : parts::quiet_nan;
    }
    const scaled_integer total = leading_bits();
    if (total.magnitude == 0) return kinds == 0 ? parts::sign : 0;
    return parts::template put_together<ToOdd>(count == 1 ? total : scatter::divided(total, count));
  }

 private:
  ATOMSMITH_DETAIL_FN void reach(int first, int end) {
    if (ATOMSMITH_DETAIL_LIKELY(first >= low && end <= high)) return;
    if (low == high) low = high = first;
    ATOMSMITH_DETAIL_ROLLED
    while (low > first) digits[--low] = 0;
    ATOMSMITH_DETAIL_ROLLED
    while (high < end) digits[high++] = 0;
  }

  /// The first 62 bits. The last place notes whether any later one is set, which is all that rounding needs.
  ATOMSMITH_DETAIL_FN scaled_integer leading_bits() {
    long long top = 0;
    ATOMSMITH_DETAIL_ROLLED
    for (int index = low; index < high; ++index) {
      const bits64 digit = digits[index] + static_cast<bits64>(top);
      digits[index] = digit & low_bits;
      top = static_cast<long long>(digit) >> spacing;
    }
    const auto size_of = [](long long number) { return static_cast<bits64>(number < 0 ? ~number : number); };
    const auto append = [&](bits64 digit, int count) {
      top = static_cast<long long>(static_cast<bits64>(top) << count | digit >> (spacing - count));
    };
    int index = high, position = high * spacing;
    ATOMSMITH_DETAIL_ROLLED
    for (; index > low && size_of(top) >> (62 - spacing) == 0; position -= spacing) append(digits[--index], spacing);
    if (index > low) {
      const int room = 62 - bit_length(size_of(top));
      append(digits[--index], room);
      position -= room;
      bits64 lost = digits[index] & low_bits >> room;
      ATOMSMITH_DETAIL_ROLLED
      while (index > low) lost |= digits[--index];
      top |= lost != 0 ? 1 : 0;
    }
    return {top < 0, static_cast<bits64>(top < 0 ? -top : top), position};
  }
};

}  // namespace atomsmith::detail::scatter
