// Folds each run of equal cells among a warp's adjacent terms into the last of them.
#pragma once

#include "portion.hpp"

namespace atomsmith::detail::scatter {

/// A cheap test for runs that are longer than a warp's batches. Every lane of the warp must take part.
template <class Batch>
ATOMSMITH_DETAIL_FN bool is_in_long_runs(const Batch& terms) {
  return !this_warp<backend>::any_of_all(terms.cells[0] != terms.cells[tuning::batch - 1]);
}

/// Every lane of the warp must take part.
template <class Op, class T, class Backend = backend, class Bits, class Cell>
ATOMSMITH_DETAIL_FN void fold_runs(batch<Bits, 1, Cell>& terms) {
  constexpr Cell none = batch<Bits, 1, Cell>::none;
  using operation = typed_operation<Op, T>;
  constexpr int last = tuning::batch - 1;
  const Cell first_cell = terms.cells[0];
  bool is_one_run = true;
  ATOMSMITH_DETAIL_UNROLLED
  for (int k = 1; k <= last; ++k) {
    const bool goes_on = terms.cells[k] == terms.cells[k - 1];
    is_one_run &= goes_on;
    if (!goes_on) continue;
    terms.operands[k][0] = operation::apply(terms.operands[k - 1][0], terms.operands[k][0]);
    terms.cells[k - 1] = none;
  }

  if constexpr (has_lanes<Backend>) {
    using lanes = typename Backend::lanes;
    using mask = typename lanes::mask;
    const auto all = lane_set<Backend>::whole();
    const mask above = ~mask{1} << lanes::self();
    const bool continues = all.shuffle(terms.cells[last], lanes::self() - 1) == first_cell && lanes::self() != 0;
    const mask continuing = all.ballot(continues), passing = all.ballot(continues && is_one_run);
    // What the lanes so far have for the run that this one ends with.
    const Bits total =
        scan_warp<Backend, Op, typename operation::type>(terms.operands[last][0], lanes::highest(~passing & ~above));
    const Bits carried = all.shuffle(total, lanes::self() - 1);
    bool wanted = continues && first_cell != none;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k <= last; ++k) {
      if (!wanted || terms.cells[k] == none) continue;
      terms.operands[k][0] = operation::apply(carried, terms.operands[k][0]);
      wanted = false;
    }
    if ((continuing >> lanes::self() & 2) != 0) terms.cells[last] = none;
  }
}

}  // namespace atomsmith::detail::scatter
