// The sums of a mean, which cannot overflow where the mean itself fits. Each has the members of a recipe that `means`
// calls.
#pragma once

#include "fixed_point.hpp"
#include "stages.hpp"

namespace atomsmith::detail::scatter {

/// Keys that leave out every term while a flag is clear, which saves the pass.
template <class Keys>
struct gated_keys : Keys {
  /// Null for no gate.
  const unsigned* flag;

  ATOMSMITH_DETAIL_FN bool leaves_out_all() const { return (flag != nullptr && *flag == 0) || Keys::leaves_out_all(); }
};

/// Terms so large that their sum could overflow are scaled down, and have totals of their own. Scaling the others
/// too would lose the smallest. The pass for the large ones is made only if the first has met any.
template <class Add, class T, class Wide>
class float_totals {
  using type = planned_type<Add, T>;
  using bits = typename type::bits;
  using real = typename type::value;
  using ieee = format<Wide>;
  using wide_bits = typename ieee::bits;
  static constexpr bool can_overflow = sizeof(Wide) == sizeof(real);
  static constexpr int passes = can_overflow ? 2 : 1;

 public:
  struct selecting {
    /// The headroom that the count needs, as a difference of exponent fields.
    wide_bits headroom;
    bool takes_large;
    unsigned* met_large;

    ATOMSMITH_DETAIL_FN wide_bits operator()(bits value, size_t = 0) const {
      const wide_bits term = to_bits(static_cast<Wide>(type::decode(value))), exponent = term & ieee::infinity;
      const bool is_large = can_overflow && exponent != ieee::infinity && exponent >= ieee::infinity - headroom;
      if (is_large && !takes_large && met_large != nullptr) {
        ::atomsmith::store(met_large, 1U, order::relaxed, scope::device);
      }
      if (is_large != takes_large) return ieee::sign;
      return is_large ? term - headroom : term;
    }
  };

  ATOMSMITH_DETAIL_HOST_FN explicit float_totals(bits64 count)
      : headroom_(static_cast<wide_bits>(bit_length(count) + 1) << ieee::fraction_bits) {}

  template <class Executor>
  void reserve(Executor& on, size_t rows, size_t columns) {
    for (Wide*& totals : totals_.items) totals = on.template take<Wide>(rows * columns);
    if constexpr (can_overflow) met_large_ = on.template take<unsigned>(1);
  }

  ATOMSMITH_DETAIL_FN void start(size_t, size_t cell, const T*) const {
    for (Wide* const totals : totals_.items) totals[cell] = from_bits<Wide>(ieee::sign);
    if (can_overflow && cell == 0) *met_large_ = 0;
  }

  template <class Executor, class Terms>
  void gather(Executor& on, size_t rows, const Terms& terms) const {
    for (int pass = 0; pass < passes; ++pass) {
      const gated_keys<typename Terms::keys_type> keys{terms.keys, pass == 0 ? nullptr : met_large_};
      on.template accumulate<Add>(totals_[pass], rows,
                                  terms.under(keys).converted(selecting{headroom_, pass != 0, met_large_}));
    }
  }

  ATOMSMITH_DETAIL_FN bits mean(size_t cell, bits64 count) const {
    array<Wide, passes> sums;
    for (int pass = 0; pass < passes; ++pass) sums[pass] = totals_[pass][cell];
    return divided(sums, count);
  }

  template <class List>
  ATOMSMITH_DETAIL_FN bits mean(const List& list) const {
    array<Wide, passes> sums;
    for (Wide& each : sums.items) each = from_bits<Wide>(ieee::sign);
    list.each([&](array<bits, 1> value) ATOMSMITH_DETAIL_INLINED {
      for (int pass = 0; pass < passes; ++pass) {
        sums[pass] = detail::sum(sums[pass], from_bits<Wide>(selecting{headroom_, pass != 0, nullptr}(value[0])));
      }
    });
    return divided(sums, list.count);
  }

 private:
  ATOMSMITH_DETAIL_FN bits divided(array<Wide, passes> sums, bits64 count) const {
    Wide mean = sums[0] / static_cast<Wide>(count);
    if constexpr (can_overflow) {
      if (to_bits(sums[1]) != ieee::sign && (to_bits(mean) & ieee::infinity) != ieee::infinity) {
        const Wide scale = from_bits<Wide>(to_bits(Wide{1}) + headroom_);
        mean = detail::sum(mean, detail::product(sums[1] / static_cast<Wide>(count), scale));
        // Only rounding can have taken a mean of finite terms past the largest number.
        if ((to_bits(mean) & ieee::infinity) == ieee::infinity) mean = from_bits<Wide>(to_bits(mean) - 1);
      }
    }
    return type::encode(static_cast<real>(mean));
  }

  wide_bits headroom_;
  array<Wide*, passes> totals_{};
  unsigned* met_large_ = nullptr;
};

/// Each term is made non-negative, and cut into digits that are short enough for their sums to fit 63 bits. A pass adds
/// up one digit.
template <class Add, class T>
class integer_totals {
  using bits = bits_t<sizeof(T)>;
  static constexpr int term_bits = 8 * sizeof(T), most_digits = sizeof(T) == 8 ? 3 : sizeof(T) == 4 ? 2 : 1;
  static constexpr bits64 bias = is_signed<T> ? bits64{1} << (term_bits - 1) : 0;

 public:
  static constexpr bits64 most_terms = (bits64{1} << 41) - 1;

  struct digit_of {
    int first_bit, length;

    ATOMSMITH_DETAIL_FN bits64 operator()(bits value, size_t = 0) const {
      return shifted(value ^ bias, -first_bit) & ((bits64{1} << length) - 1);
    }
  };

  ATOMSMITH_DETAIL_HOST_FN explicit integer_totals(bits64 count) : digit_bits_(63 - bit_length(count | 1)) {}

  template <class Executor>
  void reserve(Executor& on, size_t rows, size_t columns) {
    for (int k = 0; has_digit(k); ++k) totals_[k] = on.template take<bits64>(rows * columns);
  }

  ATOMSMITH_DETAIL_FN void start(size_t, size_t cell, const T*) const {
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < most_digits; ++k) {
      if (has_digit(k)) totals_[k][cell] = 0;
    }
  }

  template <class Executor, class Terms>
  void gather(Executor& on, size_t rows, const Terms& terms) const {
    for (int k = 0; has_digit(k); ++k) on.template accumulate<Add>(totals_[k], rows, terms.converted(digit(k)));
  }

  ATOMSMITH_DETAIL_FN bits mean(size_t cell, bits64 count) const {
    return divided([&](int k) ATOMSMITH_DETAIL_INLINED { return totals_[k][cell]; }, count);
  }

  template <class List>
  ATOMSMITH_DETAIL_FN bits mean(const List& list) const {
    const auto total_of = [&](int k) ATOMSMITH_DETAIL_INLINED {
      bits64 total = 0;
      list.each([&](array<bits, 1> value) ATOMSMITH_DETAIL_INLINED { total += digit(k)(value[0]); });
      return total;
    };
    return divided(total_of, list.count);
  }

 private:
  ATOMSMITH_DETAIL_FN bool has_digit(int k) const { return k < most_digits && k * digit_bits_ < term_bits; }
  ATOMSMITH_DETAIL_FN digit_of digit(int k) const { return {k * digit_bits_, digit_bits_}; }

  /// Long division. It rounds toward zero.
  template <class TotalOf>
  ATOMSMITH_DETAIL_FN bits divided(TotalOf total_of, bits64 count) const {
    bits64 quotient = 0, rest = 0;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = most_digits - 1; k >= 0; --k) {
      if (!has_digit(k)) continue;
      const bits64 dividend = (rest << digit_bits_) + total_of(k);
      quotient = (quotient << digit_bits_) + dividend / count;
      rest = dividend % count;
    }
    const bool is_negative = (~quotient & bias) != 0;
    return static_cast<bits>((quotient + (is_negative && rest != 0 ? 1 : 0)) ^ bias);
  }

  int digit_bits_;
  array<bits64*, most_digits> totals_{};
};

}  // namespace atomsmith::detail::scatter
