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

  ATOMSMITH_DETAIL_HOST_FN window(size_t count, size_t cell_count)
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

  /// A zero joins the digit that most terms have, so that it ends no run. Infinities and NaN lie above any window.
  ATOMSMITH_DETAIL_FN share share_of(bits value, int half = 0) const {
    const scaled_integer term = parts::taken_apart(value);
    const int offset = term.magnitude == 0 ? 2 * spacing : term.position - bottom;
    const int word = int{offset >= spacing} + int{offset >= 2 * spacing};
    const bool is_inside = static_cast<unsigned>(offset) < static_cast<unsigned>(digits * spacing);
    const auto part =
        static_cast<int>(term.magnitude >> (halves == 1 ? 0 : half * half_bits) & ((1U << half_bits) - 1));
    const int factor = is_inside ? 1 << (offset - word * spacing) : 1;
    const int signed_part = !is_inside ? 1 : term.negative ? -part : part;
    return {is_inside ? word : digits, static_cast<bits64>(static_cast<long long>(signed_part) * factor)};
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

/// The cell and the value of an item of the input.
template <class Terms>
struct flat_term {
  typename Terms::keys_type::key key;
  typename Terms::bits value;
  decltype(Terms::width) column;

  template <int Count, unsigned How>
  static ATOMSMITH_DETAIL_FN array<flat_term, Count> load(const Terms& terms, size_t first) {
    array<flat_term, Count> loaded;
    if constexpr (Terms::in_rows) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) {
        const size_t item = first + static_cast<size_t>(k), position = item / terms.width;
        const spot place{item, position, item - position * terms.width};
        loaded[k] = {scatter::key_at(terms.keys, position), terms.template load<1, again>(place)[0], place.column};
      }
    } else {
      const auto keys = terms.keys.template load<Count, How>(first);
      const auto values = terms.template load<Count, How>(terms.at(first));
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) loaded[k] = {keys[k], values[k], {}};
    }
    return loaded;
  }

  ATOMSMITH_DETAIL_FN size_t cell(const Terms& terms) const {
    if constexpr (Terms::in_rows) return terms.keys.row_of_good(key) * terms.width + column;
    else return terms.keys.row_of_good(key);
  }
};

/// Keys that send each value to its word of the window.
template <class T, class Terms>
struct window_keys : keys_base {
  using key = flat_term<Terms>;
  static constexpr bool brings_operand = true;

  Terms terms;
  window<T> span;
  int half;

  template <int Count, unsigned How = once>
  ATOMSMITH_DETAIL_FN array<key, Count> load(size_t first) const {
    return key::template load<Count, How>(terms, first);
  }
  template <int Count>
  ATOMSMITH_DETAIL_FN bool is_aligned() const {
    return Terms::in_rows || (terms.keys.template is_aligned<Count>() && terms.template has_aligned_pieces<Count>());
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  ATOMSMITH_DETAIL_FN void prepare() { span = span.placed(); }

  ATOMSMITH_DETAIL_FN bool is_skipped(const key& loaded) const { return terms.keys.is_skipped(loaded.key); }
  ATOMSMITH_DETAIL_FN bool is_good(const key& loaded) const { return terms.keys.is_good(loaded.key); }
  ATOMSMITH_DETAIL_FN size_t row_of_good(const key& loaded) const {
    return static_cast<unsigned>(span.share_of(span.decoded(loaded.value)).word) * span.cells + loaded.cell(terms);
  }
  ATOMSMITH_DETAIL_FN bits64 operand(const key& loaded) const {
    return span.share_of(span.decoded(loaded.value), half).operand;
  }
};

template <class T, class Terms, class Max = known::max>
struct placing_window {
  Terms terms;
  window<T> span;
  size_t stride;

  ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t) const {
    // The steps are uneven, so that they do not fall in with a period of the values.
    const size_t item = number * stride + (number * 0x9E37'79B1U >> 12) % stride;
    const auto term = flat_term<Terms>::template load<1, again>(terms, item)[0];
    const auto value = span.decoded(term.value);
    if (!terms.keys.is_good(term.key) || !window<T>::parts::is_finite(value)) return;
    const auto position = static_cast<bits64>(window<T>::parts::taken_apart(value).position);
    ::atomsmith::reduce_op<Max>(&span.shared->top_position, position, space::global);
  }
};

/// The marked cells get totals of the full range. Those are large, so they are used in rounds.
template <class T, class Add = known::add, class File = this_file>
struct outliers {
  using total = exact_total<typename window<T>::real>;

  struct shared_total {
    array<bits64, total::digit_count> digits;
    array<unsigned, total::parts::kind_count> kinds;
  };

  window<T> span;
  /// The marked cells, by their number. A cell's last word holds that number plus one.
  size_t* marked;
  shared_total* totals;
  size_t per_round, first = 0;

  ATOMSMITH_DETAIL_FN void mark(size_t cell) const {
    const bits64 number =
        ::atomsmith::fetch_op<Add>(&span.shared->marked_cells, bits64{1}, order::relaxed, scope::device, space::global);
    *span.word_at(0, span.digits, cell) = number + 1;
    marked[number] = cell;
    if (number < per_round) clear(totals[number]);
  }

  /// Of a term that the window has taken, only the kind is wanted.
  ATOMSMITH_DETAIL_FN void add(size_t cell, typename total::bits value, bool is_outlier) const {
    const bits64 number = *span.word_at(0, span.digits, cell) - 1 - first;
    if (number >= per_round) return;
    shared_total& sum = totals[number];
    ATOMSMITH_DETAIL_ROLLED
    for (int k = 0; k < total::parts::kind_count; ++k) {
      if ((total::parts::kinds_of(value) >> k & 1) == 0) continue;
      if (::atomsmith::load(&sum.kinds[k], order::relaxed, scope::device, space::global) != 0) continue;
      ::atomsmith::store(&sum.kinds[k], 1U, order::relaxed, scope::device, space::global);
    }
    if (!is_outlier || !total::parts::is_finite(value)) return;
    const auto add_part = [&](int index, bits64 part) ATOMSMITH_DETAIL_INLINED {
      if (part != 0) ::atomsmith::store_op<Add>(&sum.digits[index], part, order::relaxed, scope::device, space::global);
    };
    total::template split<total::digits_of_term>(total::parts::taken_apart(value), add_part);
  }

  /// Leaves it clear for the next round.
  ATOMSMITH_DETAIL_FN void take(size_t number, running_sum<typename window<T>::real>& sum) const {
    total& into = *sum.aside;
    sum.include_aside();
    into.low = 0;
    into.high = total::digit_count;
    ATOMSMITH_DETAIL_ROLLED
    for (int index = 0; index < total::digit_count; ++index) into.digits[index] = totals[number].digits[index];
    for (int k = 0; k < total::parts::kind_count; ++k) sum.kinds |= totals[number].kinds[k] << k;
    clear(totals[number]);
  }

 private:
  static ATOMSMITH_DETAIL_FN void clear(shared_total& sum) {
    ATOMSMITH_DETAIL_ROLLED
    for (bits64& digit : sum.digits.items) digit = 0;
    sum.kinds = {};
  }
};

template <class T, class Terms>
struct adding_outliers {
  Terms terms;
  outliers<T> pool;

  ATOMSMITH_DETAIL_FN void operator()(size_t position, size_t column) const {
    const auto value = pool.span.decoded(terms.template load<1>(terms.at(position, column))[0]);
    const bool is_outlier = pool.span.placed().share_of(value).word == pool.span.digits;
    if (!is_outlier && pool.span.shared->needs_signs == 0) return;
    const size_t row = scatter::row_if_good(terms.keys, scatter::key_at(terms.keys, position));
    if (row != nowhere) pool.add(row * terms.width + column, value, is_outlier);
  }
};

/// Settles each cell that the window can, and marks the others. Or, once their outliers are in, settles those.
template <class T, class Accumulator, class Width>
struct settling_window {
  Accumulator accumulator;
  outliers<T> pool;
  Width width;
  /// For a mean: those of each row.
  const bits64* counts;
  bool takes_marked;

  ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t) const {
    const window<T>& span = pool.span;
    if (takes_marked && pool.first + number >= span.shared->marked_cells) return;
    const size_t cell = takes_marked ? pool.marked[pool.first + number] : number;
    const bits64 count = counts != nullptr ? counts[cell / width] : 1;
    if (count == 0) return;
    if (!takes_marked && *span.word_at(0, span.digits, cell) != 0) return pool.mark(cell);
    array<typename Accumulator::total, 1> total;
    exact_total<typename window<T>::real> aside;
    total[0].aside = &aside;
    total[0].clear();
    if (takes_marked) pool.take(number, total[0]);
    span.placed().add_cell_to(total[0], cell);
    if (!takes_marked && total[0].kinds == 0) {
      // The window cannot tell terms that are all -0 from others that come to zero.
      if (!accumulator.starts_at_negative_zero(cell)) return;
      ::atomsmith::store(&span.shared->needs_signs, bits64{1}, order::relaxed, scope::device, space::global);
      return pool.mark(cell);
    }
    accumulator.settle(cell, total, static_cast<size_t>(count));
  }
};

template <class T, class Executor, class Accumulator, class Terms>
void sum_through_window(Executor& on, const Accumulator& accumulator, const Terms& terms, const bits64* counts) {
  const size_t cells = terms.keys.size * terms.width, items = terms.count * terms.width;
  window<T> span(terms.count, cells);
  // The state follows the totals, so that one pass clears both.
  const size_t word_count = cells * span.halves * span.words, all_words = word_count + sizeof(*span.shared) / 8;
  span.totals = on.template take<bits64>(all_words);
  if (span.totals != nullptr) span.shared = reinterpret_cast<decltype(span.shared)>(span.totals + word_count);
  scatter::fill(on, span.totals, all_words, bits64{0});
  const size_t samples = least(items, on.constants.window_samples);
  on.each(extent<one_column>{samples, {}}, placing_window<T, Terms>{terms, span, items / samples});

  using keys = window_keys<T, Terms>;
  for (int half = 0; half < span.halves; ++half) {
    const keys to_words{{cells * span.words, terms.keys.alarm}, terms, span, half};
    const scatter::terms<bits64, keys, ones<bits64>, one_column> operands{to_words, {}, items, {}, {}};
    on.template accumulate<known::add>(span.totals != nullptr ? span.word_at(half, 0, 0) : nullptr, operands);
  }

  using shared_total = typename outliers<T>::shared_total;
  const size_t room = items * 2 * sizeof(typename window<T>::real) + on.constants.small_scratch_bytes;
  const size_t per_round =
      least(cells, least(room, on.constants.outlier_bytes) / sizeof(shared_total) + cells / 16 + 1);
  outliers<T> pool{span, on.template take<size_t>(cells), on.template take<shared_total>(per_round), per_round};
  using settling = settling_window<T, Accumulator, decltype(terms.width)>;
  on.each(extent<one_column>{cells, {}, tuning::work_of_rounding},
          settling{accumulator, pool, terms.width, counts, false});
  for (; pool.first < cells; pool.first += per_round) {
    const gate is_needed{span.shared != nullptr ? &span.shared->marked_cells : nullptr, pool.first};
    on.each(extent<decltype(terms.width)>{terms.count, terms.width, 1, is_needed},
            adding_outliers<T, Terms>{terms, pool});
    on.each(extent<one_column>{per_round, {}, tuning::work_of_rounding, is_needed},
            settling{accumulator, pool, terms.width, counts, true});
  }
}

}  // namespace atomsmith::detail::scatter
