// Exact sums with totals for every cell, at about the speed of an integer sum.
//
// Most terms lie in a window of exponents, which a sample places. The window has three digits, and a term adds its
// whole significand to one of them, as an integer. So one scatter into more cells does the work. A term outside the
// window only marks its cell. A later pass, which mostly has nothing to do, adds such outliers to totals of the full
// range.
#pragma once

#include "running_sum.hpp"

namespace atomsmith::detail::scatter {

template <class T, class File = this_file>
struct window {
  using type = type_of<T>;
  using real = typename type::value;
  using parts = float_parts<real>;
  using bits = typename parts::bits;
  /// A `double`'s significand is cut in two, and each half has a scatter of its own.
  static constexpr int halves = sizeof(real) / 4, half_bits = (parts::digits + halves - 1) / halves;
  /// A cell has a word for each digit, and then one that counts its outliers.
  static constexpr int digits = 3, words = digits + 1;
  /// Exponents above the largest of the sample.
  static constexpr int margin = 4;

  struct state {
    bits64 top_position, marked_cells, needs_signs;
  };

  /// The exponents of a digit: as many as leave room for the sum of all terms.
  int spacing, bottom = 0;
  size_t cells;
  state* shared = nullptr;
  /// Each half has an array for each word.
  bits64* totals = nullptr;

  ATOMSMITH_DETAIL_HOST_FN window(bits64 count, size_t cell_count)
      : spacing(least(64 - half_bits - bit_length(count - 1), 31)), cells(cell_count) {}

  static ATOMSMITH_DETAIL_FN bits decoded(typename type::bits value) { return to_bits(type::decode(value)); }

  /// A copy that knows its `bottom`, once the sample has been taken.
  ATOMSMITH_DETAIL_FN window placed() const {
    window copy = *this;
    const int end = least(static_cast<int>(shared->top_position) + margin, parts::top_position) + 1;
    copy.bottom = most(end - digits * spacing, 0);
    return copy;
  }

  struct share {
    int word;
    bits64 operand;
  };

  struct digit {
    int word, factor;
  };

  /// An `offset` counts the exponents above the `bottom`.
  ATOMSMITH_DETAIL_FN bool is_inside(int offset) const {
    return static_cast<unsigned>(offset) < static_cast<unsigned>(digits * spacing);
  }

  ATOMSMITH_DETAIL_FN digit digit_at(int offset) const {
    const int word = int{offset >= spacing} + int{offset >= 2 * spacing};
    return {is_inside(offset) ? word : digits, is_inside(offset) ? 1 << (offset - word * spacing) : 1};
  }

  static ATOMSMITH_DETAIL_FN int part_of(bits64 magnitude, int half) {
    return static_cast<int>(magnitude >> (halves == 1 ? 0 : half * half_bits) & ((1U << half_bits) - 1));
  }

  /// A zero joins the digit that most terms have, so that it ends no run. Infinities and NaN lie above any window.
  ATOMSMITH_DETAIL_FN share share_of(bits value, int half = 0) const {
    const scaled_integer term = parts::taken_apart(value);
    const int offset = term.magnitude == 0 ? 2 * spacing : term.position - bottom;
    const auto [word, factor] = digit_at(offset);
    const int part = part_of(term.magnitude, half);
    const int signed_part = !is_inside(offset) ? 1 : term.negative ? -part : part;
    return {word, static_cast<bits64>(static_cast<long long>(signed_part) * factor)};
  }

  ATOMSMITH_DETAIL_FN bits64* word_at(int half, int word, size_t cell) const {
    return totals + static_cast<size_t>(half * words + word) * cells + cell;
  }

  ATOMSMITH_DETAIL_FN void add_cell_to(running_sum<real>& total, size_t cell) const {
    array<bits64, halves * digits> sums;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < halves * digits; ++k) sums[k] = *word_at(k / digits, k % digits, cell);
    scatter::each_of<true>(sums, [&](bits64 sum, int k) ATOMSMITH_DETAIL_INLINED {
      const int position = bottom + k % digits * spacing + k / digits * half_bits;
      total.merge(double_word::of(static_cast<long long>(sum)), position);
    });
  }
};

}  // namespace atomsmith::detail::scatter
