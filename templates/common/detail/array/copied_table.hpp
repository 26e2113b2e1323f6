// A block's table for a range of cells, with copies of each so that lanes seldom meet.
#pragma once

#include "../block/table.hpp"
#include "executor.hpp"

namespace atomsmith::detail::scatter {

template <class Op, class T>
class copied_table {
  using operation = typed_operation<Op, T>;
  using bits = typename operation::bits;
  using slot_table = table<Op, T, with_subnormals>;

 public:
  static constexpr bool never_loops = slot_table::never_loops;
  /// In place of a cell, for an operand that is left out.
  static constexpr unsigned no_cell = ~0U;

  /// `copies` is a power of two.
  ATOMSMITH_DETAIL_FN copied_table(void* memory, unsigned cells, unsigned copies)
      : slots_(static_cast<bits*>(memory), cells * copies), cells_(cells), copies_(copies) {}

  /// A barrier must follow.
  ATOMSMITH_DETAIL_FN void clear() const { slots_.clear({launch::thread(), launch::threads()}); }

  /// The whole warp must call it. A retry loop finishes one update of a cell at a time, whereas exchanges let those
  /// that meet combine. So they are for keys that `MayBeHot`.
  template <bool MayBeHot = false, int Count>
  ATOMSMITH_DETAIL_FN void fold(const array<unsigned, Count>& cells, const array<bits, Count>& operands) const {
    const unsigned copy = launch::thread() & (copies_ - 1);
    const bool has_many_keys = cells_ >= many_keys;
    array<bool, Count> is_due;
    array<unsigned, Count> places;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) {
      is_due[k] = cells[k] != no_cell;
      places[k] = is_due[k] ? cells[k] * copies_ + copy : launch::thread();
    }
    if constexpr (slot_table::overlaps) {
      static_assert(tuning::block_threads <= many_keys, "each thread has a slot for the operands that are not due");
      // Swaps that change nothing do not get in each other's way.
      if (has_many_keys || ((MayBeHot || operation::idempotent) && slots_.capacity() >= many_keys)) {
        slots_.try_together(places, operands, is_due);
      }
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) {
      if (is_due[k]) slots_.fold(places[k], 0, operands[k], MayBeHot || (!slot_table::overlaps && has_many_keys));
    }
    this_warp<backend>::rejoin_all();
  }

  /// Passes each total on to `cell_of(cell)`, after a barrier. A cell that no term went to is not touched.
  template <class CellOf>
  ATOMSMITH_DETAIL_FN void drain(const shared_output<Op, T>& out, CellOf cell_of) const {
    const unsigned run = least(copies_, most_copies);
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned item = launch::thread(); item < slots_.capacity() / run; item += launch::threads()) {
      // Neighbouring items start at different copies, and so in different banks. With no branch, the loads overlap.
      const auto part = [&](unsigned copy) { return *slots_.value(item * run + ((item + copy) & (run - 1))); };
      bits total = part(0);
      for (unsigned copy = 1; copy < run; ++copy) total = operation::apply(total, part(copy));
      if (total == operation::identity()) continue;
      // Only then can the lanes of a warp have the same cell.
      if (run < copies_) out.reduce(cell_of(item * run / copies_), total);
      else out.settle(cell_of(item), array<bits, 1>{{total}});
    }
  }

  /// The same where many blocks have these cells, most of which are in use. Each starts elsewhere, so that they seldom
  /// meet. The table's cells are those from `start` on.
  ATOMSMITH_DETAIL_FN void drain_in_turn(const shared_output<Op, T>& out, unsigned start, unsigned block,
                                         unsigned blocks) const {
    const auto cell_of = [start](unsigned cell) { return start + cell; };
    if (copies_ != 1) return drain(out, cell_of);
    constexpr unsigned length = takes_quads<Op, T> ? 4 : 1;
    const unsigned steps = (cells_ + length - 1) / length, shift = block * (steps / blocks) / 32 * 32;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned step = launch::thread(); step < steps; step += launch::threads()) {
      const unsigned first = (step + shift < steps ? step + shift : step + shift - steps) * length;
      if constexpr (length > 1) {
        if (first + length <= cells_) {
          const auto quad = detail::read(reinterpret_cast<const bits128*>(slots_.value(first)));
          const auto totals = detail::bit_cast<array<bits, int{length}>>(quad);
          const bits none = operation::identity();
          if (totals[0] != none && totals[1] != none && totals[2] != none && totals[3] != none) {
            out.settle(cell_of(first), totals);
            continue;
          }
        }
      }
      ATOMSMITH_DETAIL_ROLLED
      for (unsigned cell = first; cell < least(first + length, cells_); ++cell) {
        const bits total = *slots_.value(cell);
        if (total != operation::identity()) out.settle(cell_of(cell), array<bits, 1>{{total}});
      }
    }
  }

 private:
  slot_table slots_;
  unsigned cells_, copies_;
};

}  // namespace atomsmith::detail::scatter
