// What an exact sum adds to the stages. All ranks use one window, so that their totals add up as integers. The rare
// terms outside it go to their owners afterwards.
#pragma once

#include "../array/exact_sums.hpp"
#include "delivery.hpp"

namespace atomsmith::detail::scatter {

/// Places the window of all ranks' totals by the largest term that any has sampled. `own` and `all` may be the same.
template <class Peers, class Terms, class Totals>
void place_together(Peers& on, const Terms& terms, const Totals& own, const Totals& all) {
  if (terms.count != 0) own.place(on, terms);
  const bits64 top = on.agree(on.is_well() ? on.read(&own.span.shared->top_position) : 0);
  if (!on.is_well()) return;
  on.copy(&own.span.shared->top_position, &top, sizeof top);
  on.copy(&all.span.shared->top_position, &top, sizeof top);
}

/// The terms that the window has not told all about.
template <class T>
struct unsettled_terms {
  window<T> span;
  /// Whether some cell has come to a zero, which is negative unless it has a term that is not.
  bool needs_signs;
  /// One such term is enough. Unless this is null, it notes for each cell that one has been sent.
  unsigned* has_witness;

  template <class Terms>
  ATOMSMITH_DETAIL_FN bool operator()(const Terms& terms, size_t position, size_t row) const {
    const window<T> placed = span.placed();
    bool is_wanted = false;
    for (size_t column = 0; column < terms.width; ++column) {
      const auto value = span.decoded(terms.template load<1, again>(terms.at(position, column))[0]);
      is_wanted |= placed.share_of(value).word == span.digits;
      if (needs_signs && value != window<T>::parts::sign) is_wanted |= is_first_witness(row * terms.width + column);
    }
    return is_wanted;
  }

  /// Several threads may be told so at once, which does no harm.
  ATOMSMITH_DETAIL_FN bool is_first_witness(size_t cell) const {
    if (has_witness == nullptr) return true;
    if (::atomsmith::load(has_witness + cell, order::relaxed, scope::device, space::global) != 0) return false;
    ::atomsmith::store(has_witness + cell, 1U, order::relaxed, scope::device, space::global);
    return true;
  }
};

/// Rounds an owner's totals. `can_afford_flags` says whether a rank has room for a flag for every rank's cells.
template <class T, class Peers, class Terms, class Totals>
void settle_together(Peers& on, const ownership& owners, const Terms& terms, const Totals& own, bool can_afford_flags) {
  outliers<T> pool = own.settle_unmarked(on, owners.all_terms / on.ranks);
  const auto marked = static_cast<size_t>(on.is_well() ? on.read(&own.span.shared->marked_cells) : 0);
  const bits64 rounds = on.agree(marked == 0 ? 0 : divided_up(marked, pool.per_round));
  if (rounds == 0) return;

  const bool needs_signs = on.agree(on.read(&own.span.shared->needs_signs)) != 0;
  const size_t flags = needs_signs && can_afford_flags ? owners.all_rows() * terms.width : 0;
  const unsettled_terms<T> is_unsettled{own.span, needs_signs, on.template take<unsigned>(flags)};
  for (bits64 round = 0; round < rounds && !on.has_stopped(); ++round, pool.first += pool.per_round) {
    const typename Peers::memory_scope scope{on};
    scatter::fill(on, is_unsettled.has_witness, flags, 0U);
    delivery<Peers, Terms, unsettled_terms<T>> mail(on, owners, terms, on.constants.batch_bytes, is_unsettled);
    while (mail.next()) own.add_outliers(on, pool, mail.batch);
    own.settle_marked(on, pool);
  }
}

}  // namespace atomsmith::detail::scatter
