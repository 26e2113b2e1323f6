// A CPU's method for long rows whose terms are grouped. A thread takes all the terms of a row, so one row of totals is
// enough, and stays in the nearest cache.
#pragma once

#include "sinks.hpp"

namespace atomsmith::detail::scatter {

/// Reduces the rows whose first entries are from `first` to `last`, through `totals` for one row.
template <class Op, class T, class Wide, class Terms>
ATOMSMITH_DETAIL_HOST_FN void reduce_row_by_row(T* cells, Wide* totals, Terms terms, size_t first, size_t last) {
  constexpr size_t ahead = 4, line = 64;
  const grouped_keys keys = terms.keys;
  const auto continues_row = [&](size_t number) {
    return number != 0 && number < terms.count && keys.is_same_row(keys.entries[number - 1], keys.entries[number]);
  };
  const size_t prefetched = least<size_t>(terms.width * sizeof(typename Terms::value_type), 8 * line);
  while (first < last && continues_row(first)) ++first;
  for (size_t number = first; number < last;) {
    const size_t row = scatter::row_of(keys, keys.entries[number]);
    scatter::clear<Op>(totals, 0, terms.width);
    do {
      if (row == nowhere) continue;
      if (const auto* const soon = terms.address_of(keys.position_of(keys.entries[least(number + ahead, last - 1)]))) {
        for (size_t byte = 0; byte < prefetched; byte += line) ATOMSMITH_DETAIL_PREFETCH(soon + byte, false);
      }
      const size_t position = keys.position_of(keys.entries[number]);
      if (terms.origin_of(position).has_source) scatter::fold_row<Op, T>(totals, terms, position);
      else scatter::report_bad_index(keys.alarm);
    } while (continues_row(++number));
    if (row != nowhere) scatter::merge<Op>(cells + row * terms.width, totals, 0, terms.width);
  }
}

}  // namespace atomsmith::detail::scatter
