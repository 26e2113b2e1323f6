// Where a CPU's thread puts its terms. A sink has `take(terms, row, cargo)`. A copy of it hands its state back by
// `resume_in(sink)`.
//
// One thread may add up all the terms of a cell, and a `float` would stall. So a cell that gets many has a wider total.
#pragma once

#include "threads.hpp"

namespace atomsmith::detail::scatter {

/// What a term brings to its row: its operand, or for a row of values, its position.
template <class Terms, class Key = typename Terms::keys_type::key>
using cargo_of = choose_t<Terms::in_rows, size_t,
                          decltype(::std::declval<Terms>().operand(typename Terms::bits{}, ::std::declval<Key>()))>;

/// Calls `use(row, cargo)` for each term that is not left out, until that returns false. It gives the next position.
template <class Terms, class Use>
ATOMSMITH_DETAIL_HOST_FN size_t each_term(const Terms& terms, size_t first, size_t last, Use use) {
  for (size_t position = first; position < last; ++position) {
    const auto key = scatter::key_at(terms.keys, position);
    if (!ATOMSMITH_DETAIL_LIKELY(terms.keys.is_good(key))) {
      if (!terms.keys.is_skipped(key)) scatter::report_bad_index(terms.keys.alarm);
      continue;
    }
    cargo_of<Terms> cargo;
    if constexpr (Terms::in_rows) cargo = position;
    else cargo = terms.operand(terms.template load<1, again>(terms.at(position))[0], key);
    if (!use(terms.keys.row_of_good(key), cargo)) return position + 1;
  }
  return last;
}

/// It works on copies of the sink and the terms, which can stay in registers.
template <class Sink, class Terms>
ATOMSMITH_DETAIL_HOST_FN void take_all(Sink& sink, Terms terms, size_t first, size_t last) {
  terms.keys.prepare();
  Sink own = sink;
  scatter::each_term(terms, first, last, [&](size_t row, cargo_of<Terms> cargo) {
    own.take(terms, row, cargo);
    return true;
  });
  own.resume_in(sink);
}

/// Reduces a term, which is for a row of cells of type `T`, into the row at `totals`.
template <class Op, class T, class Total, class Terms>
ATOMSMITH_DETAIL_HOST_FN void fold_row(Total* totals, [[maybe_unused]] const Terms& terms, cargo_of<Terms> cargo) {
  if constexpr (Terms::in_rows) {
    scatter::apply_along<Op, T>(totals, terms.width, [&](auto length, size_t column) {
      const auto values = terms.template load<length, again>(terms.at(cargo, column));
      array<decltype(terms.convert(values[0])), length> operands;
      for (int k = 0; k < decltype(length)::value; ++k) operands[k] = terms.convert(values[k]);
      return operands;
    });
  } else {
    scatter::apply_privately<Op>(totals, scatter::converted<Op, Total, T>(cargo));
  }
}

/// Has a total for each cell, which may be the cell itself. Several owners may share it.
template <class Op, class T, class Total>
struct direct_sink {
  Total* totals;

  template <class Terms>
  ATOMSMITH_DETAIL_HOST_FN void take(const Terms& terms, size_t row, cargo_of<Terms> cargo) const {
    scatter::fold_row<Op, T>(totals + row * terms.width, terms, cargo);
  }

  ATOMSMITH_DETAIL_HOST_FN void resume_in(direct_sink&) const {}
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
  ATOMSMITH_DETAIL_HOST_FN void take(const Terms& terms, size_t row, cargo_of<Terms> cargo) {
    const bits64 hash = row * 0x9E37'79B9'7F4A'7C15U >> 24;
    bits32& word = seen_[static_cast<size_t>(hash / 32) & (round_ - 1)];
    const bits32 bit = 1U << hash % 32;
    if ((word & bit) == 0) scatter::fold_row<Op, T>(cells_ + row * terms.width, terms, cargo);
    else scatter::fold_row<Op, T>(totals_of(row, static_cast<size_t>(hash)), terms, cargo);
    word |= bit;
    if (--left_ == 0) finish();
  }

  ATOMSMITH_DETAIL_HOST_FN void resume_in(sparse_sink& original) const { original = *this; }

  ATOMSMITH_DETAIL_HOST_FN void finish() {
    for (size_t k = 0; k < used_count_; ++k) {
      entry& each = entries_[used_[k]];
      T* const row = cells_ + (each.row_after - 1) * width_;
      for (size_t column = 0; column < width_; ++column)
        scatter::settle_privately<Op>(row + column, each.totals[column]);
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
