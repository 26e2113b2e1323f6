// One thread's walk along neighbouring rows of the input, which totals each run of equal keys in registers.
#pragma once

#include "subtotals.hpp"

namespace atomsmith::detail::scatter {

/// Takes `Length` columns of `count` terms, which is not zero.
template <int Length, class Accumulator, class Terms>
ATOMSMITH_DETAIL_FN void walk(const Accumulator& accumulator, const Terms& terms, size_t first, unsigned count,
                              size_t column) {
  const auto& keys = terms.keys.targets();
  struct step {
    typename bare_t<decltype(keys)>::key key;
    typename Terms::origin from;
    typename Terms::template packed<Length> values;
  };
  subtotal<Accumulator, Length> sum{};
  auto run = scatter::key_at(keys, first);
  const auto end_run = [&]() ATOMSMITH_DETAIL_INLINED {
    const size_t row = scatter::row_of(keys, run);
    if (row != nowhere) sum.settle(accumulator, row * terms.width + column);
    sum.count = 0;
  };
  ATOMSMITH_DETAIL_ROLLED
  for (unsigned done = 0; done < count; done += tuning::batch) {
    array<step, tuning::batch> steps;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) {
      // Past the end it loads the last term again, since a branch would keep the loads from overlapping.
      const size_t position = first + least(done + static_cast<unsigned>(k), count - 1);
      const auto from = terms.origin_of(position);
      steps[k] = {scatter::key_at(keys, position), from,
                  terms.template fetch<Length, how_to_walk<Length>>(from, column)};
    }
    scatter::each_of<!Accumulator::is_short>(steps, [&](const step& next, int k) ATOMSMITH_DETAIL_INLINED {
      if (done + static_cast<unsigned>(k) >= count) return;
      if (next.key != run) end_run();
      run = next.key;
      if (ATOMSMITH_DETAIL_LIKELY(next.from.has_source)) {
        sum.add(accumulator, terms.template operands_for<Accumulator, Length>(next.values, next.from.factor));
      } else if (!keys.is_skipped(run)) {
        scatter::report_bad_index(keys.alarm);
      }
    });
  }
  end_run();
}

}  // namespace atomsmith::detail::scatter
