// One thread's walk along neighbouring terms, which totals each run of equal rows in registers.
//
// An `Accumulator` says how. It is copied to every thread, and has these members:
//
//     total                         what it keeps for a cell
//     length                        how many neighbouring cells a thread takes
//     is_long                       whether its code is too long to unroll
//     start(total&, operand), add(total&, operand), merge(total&, other)
//     settle(cell, totals&, count)  brings an array of totals, each of `count` terms, into the output
#pragma once

#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// The totals of a piece of a row. They mean nothing while the `count` is zero.
template <class Accumulator, int Length>
struct subtotal {
  array<typename Accumulator::total, Length> totals;
  size_t count;
};

/// The columns that a thread takes. A row's last piece may be short.
template <int Length>
struct piece {
  size_t width, first;

  ATOMSMITH_DETAIL_FN bool is_whole() const { return Length == 1 || first + Length <= width; }
  ATOMSMITH_DETAIL_FN bool has(int k) const { return first + static_cast<size_t>(k) < width; }
};

/// What a walk reads: the terms themselves.
template <class Accumulator, class Terms>
struct term_source {
  static constexpr int length = Terms::in_rows ? Accumulator::length : 1, batch = tuning::batch;
  using sum = subtotal<Accumulator, length>;

  struct loaded {
    array<typename Terms::bits, length> values;
    typename Terms::weight weight;
  };

  Terms terms;

  ATOMSMITH_DETAIL_FN const typename Terms::keys_type& keys() const { return terms.keys; }
  ATOMSMITH_DETAIL_FN size_t width() const { return terms.width; }
  ATOMSMITH_DETAIL_FN bool admits(size_t position) const { return terms.admits(position); }

  ATOMSMITH_DETAIL_FN void load(loaded& into, size_t position, piece<length> columns) const {
    into.weight.load(terms.values, position);
    if (ATOMSMITH_DETAIL_LIKELY(columns.is_whole())) {
      // A thread that takes less than a cache sector will soon want the rest.
      constexpr bool once = length > 1;
      into.values = terms.template load_unweighted<length, once>(terms.at(position, columns.first));
      return;
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < length - 1; ++k) {
      if (!columns.has(k)) continue;
      const spot place = terms.at(position, columns.first + static_cast<size_t>(k));
      into.values[k] = terms.template load_unweighted<1, false>(place)[0];
    }
  }

  ATOMSMITH_DETAIL_FN void add(const Accumulator& accumulator, sum& to, const loaded& term) const {
    const auto operand = [&](int k) ATOMSMITH_DETAIL_INLINED {
      return terms.convert(term.weight.template applied_to<typename Terms::value_type>(term.values[k]));
    };
    if (to.count++ == 0) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < length; ++k) accumulator.start(to.totals[k], operand(k));
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < length; ++k) accumulator.add(to.totals[k], operand(k));
    }
  }
};

/// Brings a run into the output, and leaves its `sum` empty.
template <class Accumulator, int Length>
ATOMSMITH_DETAIL_FN void settle_run(const Accumulator& accumulator, subtotal<Accumulator, Length>& sum, size_t row,
                                    piece<Length> columns) {
  if (sum.count == 0) return;
  const size_t cell = row * columns.width + columns.first;
  if (ATOMSMITH_DETAIL_LIKELY(columns.is_whole())) {
    accumulator.settle(cell, sum.totals, sum.count);
  } else if constexpr (Length > 1) {
    using total = typename Accumulator::total;
    scatter::each_of<true>(sum.totals, [&](const total& each, int k) ATOMSMITH_DETAIL_INLINED {
      array<total, 1> alone{{each}};
      if (columns.has(k)) accumulator.settle(cell + static_cast<size_t>(k), alone, sum.count);
    });
  }
  sum.count = 0;
}

/// The terms of a walk. It takes those from `first` to `end`, but none of the `passed` row. If the row of the last is
/// the `followed` one, it goes on to the end of that run, which must come before the `limit`.
struct stretch {
  size_t first, end, limit;
  size_t passed = nowhere, followed = nowhere;
};

/// Settles every run but the last, which it leaves in the `sum`. It returns that one's row.
template <class Accumulator, class Source>
ATOMSMITH_DETAIL_FN size_t walk(const Accumulator& accumulator, const Source& source, stretch along,
                                piece<Source::length> columns, typename Source::sum& sum) {
  struct step {
    size_t row;
    typename Source::loaded term;
  };
  size_t row = nowhere;
  ATOMSMITH_DETAIL_ROLLED
  for (size_t first = along.first; first < along.limit; first += Source::batch) {
    const auto number = [first](int k) { return first + static_cast<size_t>(k); };
    array<decltype(scatter::key_at(source.keys(), 0)), Source::batch> keys;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Source::batch; ++k) keys[k] = scatter::key_at(source.keys(), least(number(k), along.limit - 1));
    array<step, Source::batch> steps{};
    array<size_t, Source::batch> positions;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Source::batch; ++k) {
      const entry found = scatter::entry_of(source.keys(), keys[k], number(k));
      const bool is_mine = number(k) < along.end || (number(k) < along.limit && found.row == along.followed);
      steps[k].row = is_mine && found.row != along.passed ? found.row : nowhere;
      positions[k] = found.position;
    }
    const bool is_last = first + Source::batch >= along.end && steps[Source::batch - 1].row == nowhere;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Source::batch; ++k) {
      if (steps[k].row != nowhere) source.load(steps[k].term, positions[k], columns);
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Source::batch; ++k) {
      if (steps[k].row != nowhere && !source.admits(positions[k])) steps[k].row = nowhere;
    }
    scatter::each_of<Accumulator::is_long>(steps, [&](const step& next, int) ATOMSMITH_DETAIL_INLINED {
      if (next.row == nowhere) return;
      if (next.row != row) scatter::settle_run(accumulator, sum, row, columns);
      row = next.row;
      source.add(accumulator, sum, next.term);
    });
    if (is_last) break;
  }
  return row;
}

}  // namespace atomsmith::detail::scatter
