// The totals of an exact sum for every cell: the window's words, and for cells with outliers, the full range.
#pragma once

#include "window_keys.hpp"

namespace atomsmith::detail::scatter {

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

/// The `totals` of an exact sum. They are placed before any term is added. Their unmarked cells are settled first, and
/// then the marked ones in rounds, for each of which all terms must come again.
template <class T, class Accumulator, class Width, class Add = known::add>
struct window_totals {
  using settling = settling_window<T, Accumulator, Width>;
  using table = exponent_table<T>;
  template <class Executor> static constexpr bool uses_table = Executor::block_threads == 1;

  Accumulator accumulator;
  Width width;
  window<T> span;
  bits64* counts = nullptr;
  typename table::entry* entries = nullptr;

  template <class Executor>
  window_totals(Executor& on, const Accumulator& own, size_t rows, Width columns, bits64 count)
      : accumulator(own), width(columns), span(count, rows * columns) {
    if constexpr (Accumulator::is_mean) counts = scatter::take_filled(on, rows, bits64{0});
    if constexpr (uses_table<Executor>) entries = on.template take<typename table::entry>(table::size);
    // The state follows the totals, so that one pass clears both.
    const size_t words = span.cells * span.halves * span.words;
    span.totals = scatter::take_filled(on, words + sizeof(*span.shared) / 8, bits64{0});
    if (span.totals != nullptr) span.shared = reinterpret_cast<decltype(span.shared)>(span.totals + words);
  }

  static size_t bytes_of_row(size_t columns) {
    return 8 * (columns * (window<T>::halves * window<T>::digits + 1) + (Accumulator::is_mean ? 1 : 0));
  }

  template <class Use>
  void each_array(const window_totals& other, Use use) const {
    if constexpr (Accumulator::is_mean) use(type_is<Add>{}, counts, other.counts, 1);
    for (int half = 0; half < span.halves; ++half) {
      // Both halves count the same outliers.
      for (int word = 0; word < (half == 0 ? span.words : span.digits); ++word) {
        use(type_is<Add>{}, words_of(half, word), other.words_of(half, word), width);
      }
    }
  }

  template <class Executor, class Terms>
  void place(Executor& on, const Terms& terms) const {
    const size_t items = terms.count * width, samples = least(items, on.constants.window_samples);
    on.each(extent<one_column>{samples, {}}, placing_window<T, Terms>{terms, span, items / samples});
  }

  template <class Executor, class Terms>
  void add(Executor& on, const Terms& terms) const {
    if constexpr (Accumulator::is_mean) on.template accumulate<Add>(counts, terms.template counted<bits64>());
    if constexpr (uses_table<Executor>) on.each(extent<one_column>{table::size, {}}, table{span, entries});
    using keys = choose_t<uses_table<Executor>, tabled_window_keys<T, Terms>, window_keys<T, Terms>>;
    for (int half = 0; half < span.halves; ++half) {
      const window_keys<T, Terms> to_words{{span.cells * span.words, terms.keys.alarm}, terms, span, half};
      const auto add_by = [&](const keys& chosen) {
        const scatter::terms<bits64, keys, ones<bits64>, one_column> operands{chosen, {}, terms.count * width, {}, {}};
        on.template accumulate<Add>(words_of(half, 0), operands);
      };
      if constexpr (uses_table<Executor>) add_by({to_words, entries});
      else add_by(to_words);
    }
  }

  /// The memory for the marked cells grows with the `count` of terms.
  template <class Executor>
  outliers<T> settle_unmarked(Executor& on, size_t count) const {
    using shared_total = typename outliers<T>::shared_total;
    const size_t cells = span.cells;
    const size_t room = count * width * 2 * sizeof(typename window<T>::real) + on.constants.small_scratch_bytes;
    const size_t per_round =
        least(cells, least(room, on.constants.outlier_bytes) / sizeof(shared_total) + cells / 16 + 1);
    const outliers<T> pool{span, on.template take<size_t>(cells), on.template take<shared_total>(per_round), per_round};
    on.each(extent<one_column>{cells, {}, tuning::work_of_rounding}, settling{accumulator, pool, width, counts, false});
    return pool;
  }

  template <class Executor, class Terms>
  void add_outliers(Executor& on, const outliers<T>& pool, const Terms& terms) const {
    on.each(extent<Width>{terms.count, width, 1, if_needed(pool)}, adding_outliers<T, Terms>{terms, pool});
  }

  template <class Executor>
  void settle_marked(Executor& on, const outliers<T>& pool) const {
    on.each(extent<one_column>{pool.per_round, {}, tuning::work_of_rounding, if_needed(pool)},
            settling{accumulator, pool, width, counts, true});
  }

 private:
  // A rehearsal has no memory.
  bits64* words_of(int half, int word) const { return span.totals != nullptr ? span.word_at(half, word, 0) : nullptr; }
  gate if_needed(const outliers<T>& pool) const {
    return {span.shared != nullptr ? &span.shared->marked_cells : nullptr, pool.first};
  }
};

}  // namespace atomsmith::detail::scatter
