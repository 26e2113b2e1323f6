// One thread's walk along neighbouring terms, which totals each run of equal rows in registers.
//
// An `Accumulator` says how. It is copied to every thread, and has these members:
//
//     total                         what it keeps for a cell
//     length                        how many neighbouring cells a thread takes, if the rows allow it
//     is_long                       whether its code is too long to unroll
//     operand_type, widened(value)  what a value becomes before it is weighed
//     start(total&, operand), add(total&, operand), merge(total&, other)
//     settle(cell, totals&, count)  brings an array of totals, each of `count` terms, into the output
#pragma once

#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// The totals of a piece of a row. They mean nothing while the `count` is zero.
template <class Accumulator, int Length>
struct subtotal {
  array<typename Accumulator::total, Length> totals;
  unsigned count;
};

/// How many columns a thread takes of rows that are aligned for it. Of other rows it takes one.
template <class Accumulator, class Terms>
inline constexpr int piece_length = Terms::in_rows ? Accumulator::length : 1;

/// Brings a run into the output, and leaves its `sum` empty. Its `key` may be one that is left out.
template <class Accumulator, int Length, class Keys>
ATOMSMITH_DETAIL_FN void settle_run(const Accumulator& accumulator, subtotal<Accumulator, Length>& sum,
                                    const Keys& keys, typename Keys::key key, size_t width, size_t column) {
  if (sum.count == 0) return;
  const size_t row = scatter::row_of(keys, key);
  if (row != nowhere) accumulator.settle(row * width + column, sum.totals, sum.count);
  sum.count = 0;
}

/// Takes `Length` columns of `count` terms, which is not zero. It settles every run but the last, which it leaves in
/// the `sum`, and returns that one's key.
template <class Accumulator, int Length, class Terms>
ATOMSMITH_DETAIL_FN auto walk(const Accumulator& accumulator, subtotal<Accumulator, Length>& sum, const Terms& terms,
                              size_t first, unsigned count, size_t column) {
  const auto& keys = terms.keys.targets();
  // A thread that takes less than a cache sector will soon want the rest.
  constexpr unsigned how = Length > 1 ? once | aligned : again;
  constexpr int batch = Terms::in_rows && Length == 1 && !Accumulator::is_long ? 2 * tuning::batch : tuning::batch;
  struct step {
    typename bare_t<decltype(keys)>::key key;
    typename Terms::template fetched<Length> term;
  };
  auto run = scatter::key_at(keys, first);
  ATOMSMITH_DETAIL_ROLLED
  for (unsigned done = 0; done < count; done += batch) {
    // Past the end it loads the last term again, since a branch would keep the loads from overlapping.
    const auto number = [&](int k) { return first + least(done + static_cast<unsigned>(k), count - 1); };
    array<step, batch> steps;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < batch; ++k) steps[k].key = scatter::key_at(keys, number(k));
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < batch; ++k) {
      steps[k].term = terms.template fetch<Length, how>(terms.at(keys.position_of(steps[k].key, number(k)), column));
    }
    scatter::each_of<Accumulator::is_long>(steps, [&](const step& next, int k) ATOMSMITH_DETAIL_INLINED {
      if (done + static_cast<unsigned>(k) >= count) return;
      if (!keys.is_same_row(next.key, run)) scatter::settle_run(accumulator, sum, keys, run, terms.width, column);
      run = next.key;
      if (!ATOMSMITH_DETAIL_LIKELY(next.term.has_source())) {
        if (!keys.is_skipped(run)) scatter::report_bad_index(keys.alarm);
        return;
      }
      const auto operands = terms.template operands_for<Accumulator>(next.term);
      if (sum.count++ == 0) {
        ATOMSMITH_DETAIL_UNROLLED
        for (int part = 0; part < Length; ++part) accumulator.start(sum.totals[part], operands[part]);
      } else {
        ATOMSMITH_DETAIL_UNROLLED
        for (int part = 0; part < Length; ++part) accumulator.add(sum.totals[part], operands[part]);
      }
    });
  }
  return run;
}

}  // namespace atomsmith::detail::scatter
