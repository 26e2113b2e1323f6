// Where a CPU's thread puts its terms. Each sink has `take(terms, position, row)`, and then `finish()`.
//
// One thread may add up all the terms of a cell, and a `float` would stall. So a cell that gets many has a wider total.
#pragma once

#include "threads.hpp"

namespace atomsmith::detail::scatter {

/// Reduces the terms of one `position`, which are for a `row` of cells of type `T`, into the row at `totals`.
template <class Op, class T, class Total, class Terms>
ATOMSMITH_DETAIL_HOST_FN void fold_row(Total* totals, const Terms& terms, size_t position, size_t row) {
  const size_t columns = terms.width;
  for (size_t column = 0; column < columns; ++column) {
    const auto term =
        terms.convert(terms.template load<1, false>(position * columns + column)[0], row * columns + column);
    scatter::apply_privately<Op>(totals + column, scatter::converted<Op, Total, T>(term));
  }
}

template <class Op, class T>
struct direct_sink {
  T* cells;

  template <class Terms>
  ATOMSMITH_DETAIL_HOST_FN void take(const Terms& terms, size_t position, size_t row) const {
    scatter::fold_row<Op, T>(cells + row * terms.width, terms, position, row);
  }

  ATOMSMITH_DETAIL_HOST_FN void finish() const {}
};

/// Has a total for each cell of the rows from `low` on.
template <class Op, class T, class Wide>
class dense_sink {
 public:
  ATOMSMITH_DETAIL_HOST_FN dense_sink(T* cells, Wide* totals, size_t low, size_t high, size_t width)
      : cells_(cells + low * width), totals_(totals), low_(low), size_((high - low) * width) {
    scatter::clear<Op>(totals_, 0, size_);
  }

  template <class Terms>
  ATOMSMITH_DETAIL_HOST_FN void take(const Terms& terms, size_t position, size_t row) const {
    scatter::fold_row<Op, T>(totals_ + (row - low_) * terms.width, terms, position, row);
  }

  ATOMSMITH_DETAIL_HOST_FN void finish() const { scatter::merge<Op>(cells_, totals_, 0, size_); }

 private:
  T* cells_;
  Wide* totals_;
  size_t low_, size_;
};

/// For rows that get few terms on average. It goes in rounds: a row's first terms of a round go straight to its cells,
/// and any others to totals in a hash table. So a cell is rounded at most twice in each round, and time and memory
/// follow the terms.
template <class Op, class T, class Wide>
class sparse_sink {
 public:
  struct entry {
    /// Zero while it is free.
    size_t row_after;
    Wide* totals;
  };

  /// For rounds of a power of two of terms.
  static ATOMSMITH_DETAIL_HOST_FN size_t entries_for(size_t round) { return 2 * round; }
  static ATOMSMITH_DETAIL_HOST_FN size_t words_for(size_t round) { return 2 * round; }

  ATOMSMITH_DETAIL_HOST_FN sparse_sink(T* cells, Wide* totals, entry* entries, bits32* words, size_t round,
                                       size_t width)
      : cells_(cells),
        totals_(totals),
        next_(totals),
        entries_(entries),
        seen_(words),
        used_(words + round),
        round_(round),
        width_(width) {
    for (size_t k = 0; k < entries_for(round); ++k) entries_[k] = {};
    start_round();
  }

  template <class Terms>
  ATOMSMITH_DETAIL_HOST_FN void take(const Terms& terms, size_t position, size_t row) {
    const bits64 hash = row * 0x9E37'79B9'7F4A'7C15U >> 24;
    bits32& word = seen_[static_cast<size_t>(hash / 32) & (round_ - 1)];
    const bits32 bit = 1U << hash % 32;
    if ((word & bit) == 0) scatter::fold_row<Op, T>(cells_ + row * terms.width, terms, position, row);
    else scatter::fold_row<Op, T>(totals_of(row, static_cast<size_t>(hash)), terms, position, row);
    word |= bit;
    if (--left_ == 0) finish();
  }

  ATOMSMITH_DETAIL_HOST_FN void finish() {
    for (size_t k = 0; k < used_count_; ++k) {
      entry& each = entries_[used_[k]];
      T* const row = cells_ + (each.row_after - 1) * width_;
      for (size_t column = 0; column < width_; ++column) scatter::settle<Op>(row + column, each.totals[column]);
      each.row_after = 0;
    }
    start_round();
  }

 private:
  ATOMSMITH_DETAIL_HOST_FN void start_round() {
    for (size_t k = 0; k < round_; ++k) seen_[k] = 0;
    next_ = totals_;
    used_count_ = 0;
    left_ = round_;
  }

  ATOMSMITH_DETAIL_HOST_FN Wide* totals_of(size_t row, size_t slot) {
    for (;; ++slot) {
      slot &= entries_for(round_) - 1;
      entry& found = entries_[slot];
      if (found.row_after == row + 1) return found.totals;
      if (found.row_after != 0) continue;
      used_[used_count_++] = static_cast<bits32>(slot);
      found = {row + 1, next_};
      next_ += width_;
      scatter::clear<Op>(found.totals, 0, width_);
      return found.totals;
    }
  }

  T* cells_;
  Wide *totals_, *next_;
  entry* entries_;
  /// A bit for each hash that this round has had, and the entries that are in use.
  bits32 *seen_, *used_;
  size_t round_, width_, used_count_ = 0, left_ = 0;
};

}  // namespace atomsmith::detail::scatter
