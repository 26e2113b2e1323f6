// The classes of exact_sum.hpp, which exists only if the spec has their operations.
#pragma once

#include "../../atomic.hpp"

ATOMSMITH_DETAIL_PUSH_WARNINGS
namespace atomsmith {

/// Sums `float`s or `double`s exactly, with integer atomics. The result is correctly rounded, and so the
/// same bits for any order of additions, launch shape and back end.
///
/// It is trivial, and all-zero bytes are an empty sum: `exact_sum<float>{}`, or a `memset`. It takes 64
/// bytes for `float` and 432 for `double`, and holds at least 2^40 terms of any size. Additions are relaxed
/// and take scope, space and policy tags.
template <class T, thread_scope Scope = thread_scope_system>
class alignas(16) exact_sum {
  static_assert(detail::is_same<T, float> || detail::is_same<T, double>, "exact_sum is for float and double");

  using format = detail::format<T>;
  using bits = typename format::bits;
  using digit = unsigned long long;

  // The sum is a fixed-point number whose signed 64-bit digits stand 40 bits apart. They overlap, so that
  // a float fits one digit wherever it starts, and carries are rare. Bit `offset` is the smallest subnormal;
  // it puts the values around 1 in the middle of a digit.
  static constexpr int spacing = 40;
  static constexpr int offset = sizeof(T) == 4 ? 14 : 0;
  static constexpr int digit_count = sizeof(T) == 4 ? 7 : 53;
  static constexpr digit low_bits = (digit{1} << spacing) - 1;

  enum : unsigned { saw_positive_infinity = 1, saw_negative_infinity = 2, saw_nan = 3 };

 public:
  using value_type = T;

  /// Adds a term. Infinities and NaN behave as in IEEE addition.
  template <class... Options>
  ATOMSMITH_DETAIL_FN void add(T term, Options...) noexcept {
    using options = checked<Options...>;
    const bits raw = detail::bit_cast<bits>(term);
    const bool negative = (raw & format::sign) != 0;
    if ((raw & format::infinity) == format::infinity) {
      const bool is_nan = (raw & format::fraction) != 0;
      return note<options>(is_nan ? saw_nan : negative ? saw_negative_infinity : saw_positive_infinity);
    }
    const int exponent = static_cast<int>((raw & format::infinity) >> format::fraction_bits);
    const digit significand = (raw & format::fraction) | (exponent != 0 ? format::fraction + 1 : 0);
    const int position = offset + (exponent != 0 ? exponent - 1 : 0);
    const int index = position / spacing;
    const int shift = position % spacing;
    const auto signed_part = [negative](digit part) { return negative ? 0 - part : part; };
    if constexpr (sizeof(T) == 4) {
      add_digit<options>(index, signed_part(significand << shift));
    } else {
      add_digit<options>(index, signed_part((significand << shift) & low_bits));
      add_digit<options>(index + 1, signed_part(significand >> (spacing - shift)));
    }
  }

  /// Adds a whole sum, such as a block's from shared memory. Nothing may add to `other` meanwhile.
  template <thread_scope OtherScope, class... Options>
  ATOMSMITH_DETAIL_FN void add(const exact_sum<T, OtherScope>& other, Options...) noexcept {
    using options = checked<Options...>;
    ATOMSMITH_DETAIL_ROLLED
    for (int index = 0; index < digit_count; ++index) add_digit<options>(index, other.digits_[index]);
    if (other.overflow_ != 0) apply<op::add, options>(overflow_, other.overflow_);
    if (other.specials_ != 0) note<options>(other.specials_);
  }

  /// Empties the sum. It is not atomic.
  ATOMSMITH_DETAIL_FN void clear() noexcept { *this = exact_sum{}; }

  /// The sum, rounded to nearest even; +0 if it is exactly zero. Every `add` must happen before it.
  ATOMSMITH_DETAIL_FN T value() const noexcept {
    if (specials_ == saw_nan) return with_sign(format::quiet_nan, false);
    if (specials_ != 0) return with_sign(format::infinity, specials_ == saw_negative_infinity);
    magnitude sum;
    const bool negative = normalise(sum, 1);
    if (negative) normalise(sum, -1);
    return with_sign(rounded(sum), negative);
  }

 private:
  template <class, thread_scope> friend class exact_sum;

  template <class... Options>
  struct checked : detail::tags_of<detail::amended_t<detail::default_call<Scope>, Options...>> {
    static_assert(detail::option_list<detail::besides_tags<>, Options...>::orders == 0,
                  "exact_sum is always relaxed; order it with a fence or a barrier");
  };

  static ATOMSMITH_DETAIL_FN T with_sign(bits absolute, bool negative) {
    return detail::bit_cast<T>(absolute | (negative ? format::sign : 0));
  }

  template <class Op, class Tags, class Word>
  static ATOMSMITH_DETAIL_FN Word apply(Word& word, Word operand) {
    return fetch_op<Op>(&word, operand, order::relaxed, typename Tags::scope{}, typename Tags::space{},
                        typename Tags::policies{});
  }

  template <class Tags>
  ATOMSMITH_DETAIL_FN void note(unsigned special) {
    apply<op::bit_or, Tags>(specials_, special);
  }

  /// The one thread whose addition wraps a digit sees that in the old value, and passes the carry up.
  template <class Tags>
  ATOMSMITH_DETAIL_FN void add_digit(int index, digit part) {
    ATOMSMITH_DETAIL_ROLLED
    for (; part != 0; ++index) {
      const digit old = apply<op::add, Tags>(digits_[index], part);
      if (static_cast<long long>(~(old ^ part) & (old ^ (old + part))) >= 0) return;
      const digit carry = static_cast<long long>(part) < 0 ? ~digit{0} : 1;
      if (index + 1 == digit_count) {
        fetch_op<op::add>(&overflow_, static_cast<unsigned>(carry), order::relaxed, typename Tags::scope{},
                          typename Tags::space{});
        return;
      }
      part = carry << (64 - spacing);
    }
  }

  /// Digits of exactly `spacing` bits. The two beyond the sum's own take its carries.
  using magnitude = digit[static_cast<unsigned>(digit_count + 2)];

  /// Writes `sign` times the sum, and returns whether that is negative.
  ATOMSMITH_DETAIL_FN bool normalise(magnitude& sum, int sign) const {
    long long carry = 0;
    // Unrolled, every digit would be in a register, and no block of over 256 threads could launch.
    ATOMSMITH_DETAIL_ROLLED
    for (int index = 0; index < digit_count + 2; ++index) {
      long long whole = 0;
      if (index < digit_count) whole = static_cast<long long>(digits_[index]);
      if (index == digit_count) whole = static_cast<int>(overflow_) * (1LL << (64 - spacing));
      const long long low = sign * static_cast<long long>(static_cast<digit>(whole) & low_bits) + carry;
      sum[index] = static_cast<digit>(low) & low_bits;
      carry = sign * (whole >> spacing) + (low >> spacing);
    }
    return carry < 0;
  }

  static ATOMSMITH_DETAIL_FN bits rounded(const magnitude& sum) {
    const auto bit = [&](int position) { return (sum[position / spacing] >> (position % spacing) & 1) != 0; };
    int leading = digit_count + 1;
    while (leading > 0 && sum[leading] == 0) --leading;
    int top = leading * spacing + spacing - 1;
    while (top > offset && !bit(top)) --top;

    const int last = top - format::fraction_bits > offset ? top - format::fraction_bits : offset;
    const auto scale = static_cast<bits>(last - offset);
    if (scale + 1 >= format::infinity >> format::fraction_bits) return format::infinity;
    bits significand = 0;
    for (int position = top; position >= last; --position) significand = significand << 1 | bits{bit(position)};

    if (last > offset && bit(last - 1)) {
      const int index = (last - 1) / spacing;
      bool above_half = (sum[index] & ((digit{1} << ((last - 1) % spacing)) - 1)) != 0;
      ATOMSMITH_DETAIL_ROLLED
      for (int lower = 0; lower < index; ++lower) above_half |= sum[lower] != 0;
      if (above_half || (significand & 1) != 0) ++significand;
    }
    // The leading bit adds one to the exponent, and so does a carry out of the rounding, up to infinity.
    return (scale << format::fraction_bits) + significand;
  }

  digit digits_[static_cast<unsigned>(digit_count)];
  /// Carries out of the last digit.
  unsigned overflow_;
  unsigned specials_;
};

}  // namespace atomsmith
ATOMSMITH_DETAIL_POP_WARNINGS
