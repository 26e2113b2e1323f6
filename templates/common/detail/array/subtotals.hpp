// What a thread keeps while it goes along a run of terms for one row.
//
// An `Accumulator` says how. It is copied to every thread, and has these members:
//
//     total                         what it keeps for a cell
//     length                        how many neighbouring cells a thread takes, if the rows allow it
//     is_short                      whether its code is short enough to unroll
//     operand_type, widened(value)  what a value becomes before it is weighed
//     start(total&, operand), add(total&, operand), merge(total&, other)
//     settle(cell, totals, count)   brings an array of totals, each of `count` terms, into the output
//     aside_bytes                   the scratch memory that a total needs beside itself
//     assign(total&, memory)        gives it that
//     refusal_of(count)             null, or why it cannot take so many terms
//     dense_bytes                   the scratch memory for each cell of its `totals`
//     totals<Width>                 a total for every cell, for terms in any order
//
// `totals(on, accumulator, rows, width, count)` takes and clears its memory, for `count` terms in all. It has:
//
//     add(on, terms), settle(on)    an exact sum has further steps
//     each_array(other, use)        calls `use(type_is<Op>, own, others, width)` for each array that ranks merge
//     bytes_of_row(width)           what those arrays have for a row
#pragma once

#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// For an accumulator whose totals need no memory beside their own.
struct self_contained {
  static constexpr size_t aside_bytes = 0;

  template <class Total> static ATOMSMITH_DETAIL_FN void assign(Total&, void*) {}
};

/// How many columns a thread takes of rows that are aligned for it. Of other rows it takes one.
template <class Accumulator, class Terms>
inline constexpr int piece_length = Terms::in_rows ? Accumulator::length : 1;

/// A thread that takes less than a cache sector will soon want the rest.
template <int Length> inline constexpr unsigned how_to_walk = Length > 1 ? once | aligned : again;

/// The totals of a piece of a row. They mean nothing while the `count` is zero.
template <class Accumulator, int Length>
struct subtotal {
  array<typename Accumulator::total, Length> totals;
  unsigned count;

  template <class Operands>
  ATOMSMITH_DETAIL_FN void add(const Accumulator& accumulator, const Operands& operands) {
    if (count++ == 0) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Length; ++k) accumulator.start(totals[k], operands[k]);
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Length; ++k) accumulator.add(totals[k], operands[k]);
    }
  }

  ATOMSMITH_DETAIL_FN void merge(const Accumulator& accumulator, const subtotal& other) {
    if (count == 0) {
      *this = other;
    } else if (other.count != 0) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Length; ++k) accumulator.merge(totals[k], other.totals[k]);
      count += other.count;
    }
  }

  /// Brings it into the output, and leaves it empty.
  ATOMSMITH_DETAIL_FN void settle(const Accumulator& accumulator, size_t cell) {
    if (count != 0) accumulator.settle(cell, totals, count);
    count = 0;
  }
};

}  // namespace atomsmith::detail::scatter
