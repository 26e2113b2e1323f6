// The accumulators of a mean, whose sums cannot overflow where the mean itself fits.
//
// Each makes a term into a few `Word`s, which add up by themselves.
#pragma once

#include "subtotals.hpp"

namespace atomsmith::detail::scatter {

/// Keys that leave out every term while a flag is clear, which saves the pass.
template <class Keys>
struct gated_keys : Keys {
  /// Null for no gate.
  const unsigned* flag;

  ATOMSMITH_DETAIL_FN bool leaves_out_all() const { return flag != nullptr && *flag == 0; }
};

/// Terms so large that their sum could overflow are scaled down, and have a word of their own. Scaling the others
/// too would lose the smallest.
template <class Add, class T, class Wide>
class float_words {
  using type = planned_type<Add, T>;
  using real = typename type::value;
  using ieee = format<Wide>;
  static constexpr bool can_overflow = sizeof(Wide) == sizeof(real);

 public:
  using bits = typename type::bits;
  using word = Wide;
  using word_bits = typename ieee::bits;
  static constexpr int most_words = can_overflow ? 2 : 1;
  static constexpr word_bits nothing = ieee::sign;
  /// Whether most inputs leave all words but the first at `nothing`.
  static constexpr bool first_mostly_suffices = true;
  static constexpr bits64 most_terms = ~bits64{0};

  ATOMSMITH_DETAIL_HOST_FN explicit float_words(bits64 count)
      : headroom_(static_cast<word_bits>(bit_length(count) + 1) << ieee::fraction_bits) {}

  static ATOMSMITH_DETAIL_FN bool has_word(int k) { return k < most_words; }

  ATOMSMITH_DETAIL_FN word_bits word_of(bits value, int k) const {
    const word_bits term = to_bits(static_cast<Wide>(type::decode(value))), exponent = term & ieee::infinity;
    const bool is_large = can_overflow && exponent != ieee::infinity && exponent >= ieee::infinity - headroom_;
    if (is_large != (k != 0)) return nothing;
    return is_large ? term - headroom_ : term;
  }

  ATOMSMITH_DETAIL_FN bits mean(const array<word_bits, most_words>& sums, bits64 count) const {
    Wide mean = from_bits<Wide>(sums[0]) / static_cast<Wide>(count);
    if constexpr (can_overflow) {
      if (sums[1] != nothing && (to_bits(mean) & ieee::infinity) != ieee::infinity) {
        const Wide scale = from_bits<Wide>(to_bits(Wide{1}) + headroom_);
        mean = detail::sum(mean, detail::product(from_bits<Wide>(sums[1]) / static_cast<Wide>(count), scale));
        // Only rounding can have taken a mean of finite terms past the largest number.
        if ((to_bits(mean) & ieee::infinity) == ieee::infinity) mean = from_bits<Wide>(to_bits(mean) - 1);
      }
    }
    return type::encode(static_cast<real>(mean));
  }

 private:
  /// What the count needs, as a difference of exponent fields.
  word_bits headroom_;
};

/// Each term is made non-negative, and cut into digits that are short enough for their sums to fit 63 bits.
template <class T>
class integer_words {
  static constexpr int term_bits = 8 * sizeof(T);
  static constexpr bits64 bias = is_signed<T> ? bits64{1} << (term_bits - 1) : 0;

 public:
  using bits = bits_t<sizeof(T)>;
  using word = bits64;
  using word_bits = bits64;
  static constexpr int most_words = sizeof(T) == 8 ? 3 : sizeof(T) == 4 ? 2 : 1;
  static constexpr bits64 nothing = 0;
  static constexpr bool first_mostly_suffices = false;
  static constexpr bits64 most_terms = (bits64{1} << 41) - 1;

  ATOMSMITH_DETAIL_HOST_FN explicit integer_words(bits64 count) : digit_bits_(63 - bit_length(count | 1)) {}

  ATOMSMITH_DETAIL_FN bool has_word(int k) const { return k < most_words && k * digit_bits_ < term_bits; }

  ATOMSMITH_DETAIL_FN bits64 word_of(bits value, int k) const {
    return shifted(value ^ bias, -k * digit_bits_) & ((bits64{1} << digit_bits_) - 1);
  }

  /// Long division. It rounds toward zero.
  ATOMSMITH_DETAIL_FN bits mean(const array<bits64, most_words>& sums, bits64 count) const {
    bits64 quotient = 0, rest = 0;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = most_words - 1; k >= 0; --k) {
      if (!has_word(k)) continue;
      const bits64 dividend = (rest << digit_bits_) + sums[k];
      quotient = (quotient << digit_bits_) + dividend / count;
      rest = dividend % count;
    }
    const bool is_negative = (~quotient & bias) != 0;
    return static_cast<bits>((quotient + (is_negative && rest != 0 ? 1 : 0)) ^ bias);
  }

 private:
  int digit_bits_;
};

template <class Add, class T, class Words, class File = this_file>
struct means : self_contained {
  using bits = typename Words::bits;
  using word = typename Words::word;
  using word_bits = typename Words::word_bits;
  static constexpr int most_words = Words::most_words;
  using total = array<word_bits, most_words>;
  using operand_type = T;
  static constexpr int length = sizeof(total) <= 8 ? 4 : 1;
  static constexpr bool is_short = false;
  static constexpr size_t dense_bytes = sizeof(total) + sizeof(bits64);

  Words words;
  T* out;

  static ATOMSMITH_DETAIL_FN bits widened(bits value) { return value; }

  ATOMSMITH_DETAIL_FN void start(total& sums, bits value) const {
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < most_words; ++k) sums[k] = words.word_of(value, k);
  }

  ATOMSMITH_DETAIL_FN void add(total& sums, bits value) const {
    total term;
    start(term, value);
    merge(sums, term);
  }

  static ATOMSMITH_DETAIL_FN void merge(total& sums, const total& other) {
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < most_words; ++k) sums[k] = typed_operation<Add, word>::apply(sums[k], other[k]);
  }

  template <int Count>
  ATOMSMITH_DETAIL_FN void settle(size_t cell, array<total, Count> sums, size_t count) const {
    scatter::each_of<true>(sums, [&](const total& each, int k) ATOMSMITH_DETAIL_INLINED {
      detail::write(out + cell + k, detail::bit_cast<T>(words.mean(each, count)));
    });
  }

  struct selecting {
    Words words;
    int k;
    /// Unless it is null, it is set if the next word is needed.
    unsigned* needs_next;

    ATOMSMITH_DETAIL_FN word_bits operator()(bits value) const {
      if (needs_next != nullptr && words.word_of(value, 1) != Words::nothing) {
        ::atomsmith::store(needs_next, 1U, order::relaxed, scope::device);
      }
      return words.word_of(value, k);
    }
  };

  static const char* refusal_of(bits64 count) {
    return count > Words::most_terms ? "a mean of integers takes fewer than 2^41 rows" : nullptr;
  }

  template <class Width>
  struct totals {
    means accumulator;
    size_t rows;
    Width width;
    /// An array for each word.
    array<word*, most_words> sums{};
    bits64* counts;
    unsigned* needs_next = nullptr;

    template <class Executor>
    totals(Executor& on, const means& own, size_t size, Width columns, bits64)
        : accumulator(own), rows(size), width(columns), counts(scatter::take_filled(on, size, bits64{0})) {
      if constexpr (Words::first_mostly_suffices && most_words > 1) needs_next = scatter::take_filled(on, 1, 0U);
      for (int k = 0; accumulator.words.has_word(k); ++k) {
        sums[k] = scatter::take_filled(on, rows * width, from_bits<word>(Words::nothing));
      }
    }

    static size_t bytes_of_row(size_t columns) { return columns * sizeof(total) + sizeof(bits64); }

    template <class Use>
    void each_array(const totals& other, Use use) const {
      use(type_is<Add>{}, counts, other.counts, 1);
      for (int k = 0; accumulator.words.has_word(k); ++k) use(type_is<Add>{}, sums[k], other.sums[k], width);
    }

    /// A pass adds up one word.
    template <class Executor, class Terms>
    void add(Executor& on, const Terms& terms) const {
      on.template accumulate<Add>(counts, terms.template counted<bits64>());
      for (int k = 0; accumulator.words.has_word(k); ++k) {
        const gated_keys<typename Terms::keys_type> keys{terms.keys, k == 0 ? nullptr : needs_next};
        const selecting select{accumulator.words, k, k == 0 ? needs_next : nullptr};
        on.template accumulate<Add>(sums[k], terms.under(keys).converted(select));
      }
    }

    template <class Executor>
    void settle(Executor& on) const {
      on.each(extent<Width>{rows, width}, *this);
    }

    /// Divides.
    ATOMSMITH_DETAIL_FN void operator()(size_t row, size_t column) const {
      if (counts[row] == 0) return;
      const size_t cell = row * width + column;
      array<total, 1> found{};
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < most_words; ++k) {
        if (accumulator.words.has_word(k)) found[0][k] = to_bits(sums[k][cell]);
      }
      accumulator.settle(cell, found, static_cast<size_t>(counts[row]));
    }
  };
};

}  // namespace atomsmith::detail::scatter
