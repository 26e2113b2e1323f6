// Floats as integers: taking them apart, rounding them, and adding them up over their whole range.
#pragma once

#include "double_word.hpp"
#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// A finite number, counted in the smallest subnormals: `magnitude` times two to the `position`.
struct scaled_integer {
  bool negative;
  bits64 magnitude;
  int position;

  ATOMSMITH_DETAIL_FN double_word with_sign() const {
    return double_word::of(negative ? -static_cast<long long>(magnitude) : static_cast<long long>(magnitude));
  }
};

template <class Float>
struct float_parts : format<Float> {
  using ieee = format<Float>;
  using bits = typename ieee::bits;
  static constexpr int digits = ieee::fraction_bits + 1;
  static constexpr int top_position = static_cast<int>(ieee::infinity >> ieee::fraction_bits) - 2;

  static ATOMSMITH_DETAIL_FN bool is_finite(bits value) { return (value & ieee::infinity) != ieee::infinity; }

  /// What a sum of integers cannot tell. A NaN counts as both infinities.
  enum kind : unsigned { positive_infinity = 1, negative_infinity = 2, not_negative_zero = 4 };
  static constexpr int kind_count = 3;

  static ATOMSMITH_DETAIL_FN unsigned kinds_of(bits value) {
    if (is_finite(value)) return value == ieee::sign ? 0U : not_negative_zero;
    if ((value & ieee::fraction) != 0) return positive_infinity | negative_infinity;
    return (value & ieee::sign) != 0 ? negative_infinity : positive_infinity;
  }

  static ATOMSMITH_DETAIL_FN scaled_integer taken_apart(bits value) {
    const auto exponent = static_cast<int>((value & ieee::infinity) >> ieee::fraction_bits);
    const bits64 leading = exponent != 0 ? ieee::fraction + 1 : 0;
    return {(value & ieee::sign) != 0, (value & ieee::fraction) | leading, exponent != 0 ? exponent - 1 : 0};
  }

  /// Rounds to nearest even. `ToOdd` is for a result that will be rounded again, to fewer bits:
  /// it truncates, and notes in the last place whether anything was lost.
  template <bool ToOdd>
  static ATOMSMITH_DETAIL_FN bits put_together(scaled_integer number) {
    const bits sign = number.negative ? ieee::sign : 0;
    if (number.magnitude == 0) return sign;
    const int length = bit_length(number.magnitude);
    bits64 word = number.magnitude << (64 - length);
    int last_place = number.position + length - digits;
    if (last_place > top_position) return sign | ieee::infinity;
    if (!ATOMSMITH_DETAIL_LIKELY(last_place >= 0)) {
      const bits64 kept = shifted(word, last_place);
      word = kept | (shifted(kept, -last_place) != word ? 1 : 0);
      last_place = 0;
    }
    auto significand = static_cast<bits>(word >> (64 - digits));
    const bits64 lost = word << digits;
    if constexpr (ToOdd) significand |= lost != 0 ? 1 : 0;
    else significand += (lost | (significand & 1)) > bits64{1} << 63 ? 1 : 0;
    // The leading bit adds one to the exponent, and so does a carry out of the rounding, up to infinity.
    return sign | static_cast<bits>((static_cast<bits>(last_place) << ieee::fraction_bits) + significand);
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
  static constexpr int spacing = 28, digits_of_term = sizeof(Float) == 4 ? 2 : 3;
  static constexpr int digit_count = (parts::top_position + parts::digits + 35) / spacing + 2;
  static constexpr bits64 most_terms = (bits64{1} << 35) - 1, low_bits = (bits64{1} << spacing) - 1;

  array<bits64, digit_count> digits;
  int low, high;

  ATOMSMITH_DETAIL_FN void clear() { low = high = 0; }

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

  /// Adds a `number` times two to the `position`.
  ATOMSMITH_DETAIL_FN void add(double_word number, int position) {
    const double_word size = number.magnitude();
    ATOMSMITH_DETAIL_ROLLED
    for (int done = 0; done < size.length(); done += spacing) {
      const scaled_integer piece{number.is_negative(), size.bits_from(done) & low_bits, position + done};
      reach(piece.position / spacing, piece.position / spacing + 2);
      split<2>(piece, [&](int index, bits64 part) ATOMSMITH_DETAIL_INLINED { digits[index] += part; });
    }
  }

  ATOMSMITH_DETAIL_FN void add(const exact_total& other) {
    if (other.low == other.high) return;
    reach(other.low, other.high);
    ATOMSMITH_DETAIL_ROLLED
    for (int index = other.low; index < other.high; ++index) digits[index] += other.digits[index];
  }

  /// The first 62 bits. The last place notes whether any later one is set, which is all that rounding needs. It spoils
  /// the digits.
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

 private:
  ATOMSMITH_DETAIL_FN void reach(int first, int end) {
    if (low == high) low = high = first;
    ATOMSMITH_DETAIL_ROLLED
    while (low > first) digits[--low] = 0;
    ATOMSMITH_DETAIL_ROLLED
    while (high < end) digits[high++] = 0;
  }
};

}  // namespace atomsmith::detail::scatter
