// Groups terms by their row, with a radix sort. It is stable, so the order is the same everywhere.
#pragma once

#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// One pass of the sort, which an executor's `sort_by` carries out.
struct sort_pass {
  const bits64* from;
  bits64* to;
  unsigned count;
  int first_bit, bits;

  /// The last bin is for the entries that are left out.
  ATOMSMITH_DETAIL_FN unsigned bins() const { return (1U << bits) + 1; }
  ATOMSMITH_DETAIL_FN unsigned bin_of(bits64 word) const {
    return grouped_keys::is_good(word) ? static_cast<unsigned>(word >> first_bit) & ((1U << bits) - 1) : 1U << bits;
  }
};

/// How many bits the numbers below `limit` have.
ATOMSMITH_DETAIL_FN int bits_below(bits64 limit) { return limit == 0 ? 0 : bit_length(limit - 1); }

/// Whether an entry has room for a row and a position, and a pass can count the entries in 32 bits.
ATOMSMITH_DETAIL_HOST_FN bool can_group(size_t rows, size_t count) {
  return bits_below(count) <= 31 && bits_below(rows) + bits_below(count) <= 63;
}

template <class Keys>
struct listing_entries {
  Keys keys;
  grouped_keys grouped;
  bits64* entries;

  ATOMSMITH_DETAIL_FN void operator()(size_t position, size_t) const {
    const auto key = scatter::key_at(keys, position);
    const size_t row = scatter::row_of(keys, key);
    entries[position] = row != nowhere         ? grouped.key_for({row, position})
                        : keys.is_skipped(key) ? grouped_keys::skipped_entry
                                               : grouped_keys::bad_entry;
  }
};

/// Writes `count` sorted `entries`.
template <class Executor, class Keys>
grouped_keys group(Executor& on, const Keys& keys, size_t count, bits64* entries) {
  const grouped_keys grouped{{keys.size, keys.alarm}, entries, bits_below(count)};
  const int row_bits = keys.size > 1 ? bits_below(keys.size) : 1;
  const int passes = (row_bits + Executor::most_sort_bits - 1) / Executor::most_sort_bits;
  const auto scope = on.scope_of_scratch();
  bits64* const spare = on.template take<bits64>(count);
  // The last pass must end in `entries`.
  bits64* from = passes % 2 == 0 ? entries : spare;
  on.each(extent<one_column>{count, {}}, listing_entries<Keys>{keys, grouped, from});
  for (int left = passes, done = 0; left > 0; --left) {
    const int bits = (row_bits - done) / left;
    bits64* const to = from == entries ? spare : entries;
    on.sort_by({from, to, static_cast<unsigned>(count), grouped.position_bits + done, bits});
    from = to;
    done += bits;
  }
  return grouped;
}

}  // namespace atomsmith::detail::scatter
