// The exact sum of floats that one thread keeps. It uses integers alone, so no processor or compiler flag can change a
// bit.
//
// Terms of like size add up in 128 bits, which stay in registers. The others go to an `exact_total` in memory.
#pragma once

#include "exact_total.hpp"

namespace atomsmith::detail::scatter {

template <class Float, class File = this_file>
class running_sum {
  using parts = float_parts<Float>;
  using bits = typename parts::bits;
  /// The most that a sum of two `near_` parts may have.
  static constexpr int most_bits = 126;

 public:
  /// How many terms it may `add` between a `clear` and anything else.
  static constexpr int most_terms_in_a_row = 2048;

  /// Where terms of other sizes go. No other sum may have the same.
  exact_total<Float>* aside;
  /// Any of `parts::kind`.
  unsigned kinds;

  ATOMSMITH_DETAIL_FN void clear() {
    near_ = {};
    base_ = 0;
    kinds = 0;
  }

  ATOMSMITH_DETAIL_FN void add(bits value) {
    constexpr int span = most_bits - parts::digits - 11;
    const scaled_integer term = parts::taken_apart(value);
    if (near_.is_zero()) base_ = most(term.position - span / 2, 0);
    const int offset = term.position - base_;
    if (ATOMSMITH_DETAIL_LIKELY(static_cast<unsigned>(offset) < span && parts::is_finite(value) &&
                                term.magnitude != 0)) {
      near_ = near_ + (term.with_sign() << offset);
      kinds |= parts::not_negative_zero;
    } else {
      kinds |= parts::kinds_of(value);
      if (parts::is_finite(value) && term.magnitude != 0) put_aside(term.with_sign(), term.position);
    }
  }

  /// Adds a `number` times two to the `position`.
  ATOMSMITH_DETAIL_FN void merge(double_word number, int position) {
    if (number.is_zero()) return;
    kinds |= parts::not_negative_zero;
    if (near_.is_zero()) {
      near_ = number;
      base_ = position;
      return;
    }
    const int lower = least(base_, position);
    if (most(near_.magnitude().length() + base_, number.magnitude().length() + position) - lower >= most_bits) {
      return put_aside(number, position);
    }
    near_ = (near_ << (base_ - lower)) + (number << (position - lower));
    base_ = lower;
  }

  ATOMSMITH_DETAIL_FN void merge(const running_sum& other) {
    if ((other.kinds & has_aside) != 0) {
      if ((kinds & has_aside) != 0) add_totals(aside, other.aside);
      else aside = other.aside;
    }
    kinds |= other.kinds;
    merge(other.near_, other.base_);
  }

  /// For a `aside` that the caller has filled.
  ATOMSMITH_DETAIL_FN void include_aside() { kinds |= has_aside; }

  /// The sum over `count`, which is 1 for the sum itself. It spoils the `aside` total.
  template <bool ToOdd>
  ATOMSMITH_DETAIL_FN bits rounded(bits64 count) const {
    if ((kinds & (parts::positive_infinity | parts::negative_infinity)) != 0) {
      if ((kinds & parts::negative_infinity) == 0) return parts::infinity;
      return (kinds & parts::positive_infinity) == 0 ? parts::sign | parts::infinity : parts::quiet_nan;
    }
    const scaled_integer total = (kinds & has_aside) != 0 ? leading_bits_of_all(aside, near_, base_) : leading_bits();
    if (total.magnitude == 0) return (kinds & parts::not_negative_zero) == 0 ? parts::sign : 0;
    return parts::template put_together<ToOdd>(count == 1 ? total : scatter::divided(total, count));
  }

 private:
  static constexpr unsigned has_aside = 1U << parts::kind_count;

  ATOMSMITH_DETAIL_FN void put_aside(double_word number, int position) {
    add_to_total(aside, (kinds & has_aside) != 0, number, position);
    kinds |= has_aside;
  }

  /// As those of an `exact_total`.
  ATOMSMITH_DETAIL_FN scaled_integer leading_bits() const {
    const double_word size = near_.magnitude();
    const int length = size.length();
    const double_word top = size << ((128 - length) & 127);
    return {near_.is_negative(), top.high >> 2 | ((top.high & 3) != 0 || top.low != 0 ? 1 : 0), base_ + length - 62};
  }

  // These are rare and long. They take no `this`, which would move it out of the registers.

  ATOMSMITH_DETAIL_OUT_OF_LINE void add_to_total(exact_total<Float>* total, bool is_in_use, double_word number,
                                                 int position) {
    if (!is_in_use) total->clear();
    total->add(number, position);
  }

  ATOMSMITH_DETAIL_OUT_OF_LINE void add_totals(exact_total<Float>* total, const exact_total<Float>* other) {
    total->add(*other);
  }

  ATOMSMITH_DETAIL_OUT_OF_LINE scaled_integer leading_bits_of_all(exact_total<Float>* total, double_word number,
                                                                  int position) {
    total->add(number, position);
    return total->leading_bits();
  }

  double_word near_;
  /// The position of its lowest bit.
  int base_;
};

}  // namespace atomsmith::detail::scatter
