// A block's share of the terms, which its threads go through in batches. Each loads its next batch before it uses this
// one.
#pragma once

#include "../warp/this_warp.hpp"
#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// Which terms a thread takes of each round: `adjacent` ones, which it can load and fold together, or every so many, so
/// that sorted keys make its warp update neighbouring cells. Rows are always `interleaved`.
enum class layout { adjacent, interleaved };

/// The cells of a batch, with `none` for a term that is left out, and their operands. A method that has few cells
/// saves many instructions with a `Cell` of 32 bits.
template <class Bits, int Length, class Cell>
struct batch {
  using cell = Cell;
  static constexpr Cell none = ~Cell{0};

  array<Cell, tuning::batch> cells;
  array<array<Bits, Length>, tuning::batch> operands;

  ATOMSMITH_DETAIL_FN bool has_any() const {
    Cell common = none;
    ATOMSMITH_DETAIL_UNROLLED
    for (const Cell each : cells.items) common &= each;
    return common != none;
  }

  /// Calls `use(cell, operands)` for each that is not left out. A long `use` should be `Rolled`.
  template <bool Rolled, class Use>
  ATOMSMITH_DETAIL_FN void each(Use use) const {
    struct term {
      Cell cell;
      array<Bits, Length> operands;
    };
    array<term, tuning::batch> terms;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) terms[k] = {cells[k], operands[k]};
    const this_warp<backend> lanes{};
    scatter::each_of<Rolled>(terms, [&](const term& next, int) ATOMSMITH_DETAIL_INLINED {
      if (next.cell != none) use(next.cell, next.operands);
      lanes.rejoin();
    });
  }
};

template <layout Layout>
ATOMSMITH_DETAIL_FN unsigned offset_in_round(int k) {
  const auto item = static_cast<unsigned>(k);
  return Layout == layout::adjacent ? launch::thread() * tuning::batch + item
                                    : item * launch::threads() + launch::thread();
}

/// In each round, which begins at the term `start` and has so many terms `left`, `fetch` and then `take` are called
/// once.
template <class Terms, layout Layout, unsigned How>
class scalar_reader {
  array<typename Terms::keys_type::key, tuning::batch> keys_{};
  array<typename Terms::bits, tuning::batch> values_{};
  bool has_reported_ = false;
  /// With more terms left than this, a thread loads its batch at once.
  unsigned last_offset_;

 public:
  ATOMSMITH_DETAIL_FN scalar_reader(const Terms& all, size_t)
      : last_offset_(all.keys.template is_aligned<tuning::batch>() && all.template has_aligned_pieces<tuning::batch>()
                         ? offset_in_round<Layout>(tuning::batch - 1)
                         : ~0U) {}

  ATOMSMITH_DETAIL_FN void fetch(const Terms& all, size_t start, unsigned left) {
    if (Layout == layout::adjacent && ATOMSMITH_DETAIL_LIKELY(last_offset_ < left)) {
      keys_ = all.keys.template load<tuning::batch, How | aligned>(start + offset_in_round<Layout>(0));
      values_ = all.template load<tuning::batch, How | aligned>(all.at(start + offset_in_round<Layout>(0)));
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        if (offset_in_round<Layout>(k) >= left) continue;
        keys_[k] = all.keys.template load<1>(start + offset_in_round<Layout>(k))[0];
        values_[k] = all.template load<1>(all.at(start + offset_in_round<Layout>(k)))[0];
      }
    }
  }

  template <class Batch>
  ATOMSMITH_DETAIL_FN void take(const Terms& all, size_t, unsigned left, Batch& taken) {
    using cell = typename Batch::cell;
    bool is_ordinary = offset_in_round<Layout>(tuning::batch - 1) < left;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) is_ordinary &= all.keys.is_good(keys_[k]);
    if (ATOMSMITH_DETAIL_LIKELY(is_ordinary)) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) taken.cells[k] = static_cast<cell>(all.keys.row_of_good(keys_[k]));
    } else {
      bool has_bad_key = false;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        const bool is_there = offset_in_round<Layout>(k) < left;
        taken.cells[k] = static_cast<cell>(is_there ? scatter::row_if_good(all.keys, keys_[k]) : nowhere);
        has_bad_key |= is_there && !all.keys.is_good(keys_[k]) && !all.keys.is_skipped(keys_[k]);
      }
      if (has_bad_key && !has_reported_) scatter::report_bad_index(all.keys.alarm);
      has_reported_ |= has_bad_key;
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) taken.operands[k][0] = all.operand(values_[k], keys_[k]);
  }
};

/// The same for rows, in pieces of `Length` values. Longer pieces would take too many registers to fetch ahead, so it
/// loads those only once their row is known to be wanted.
template <class Terms, int Length>
class row_reader {
  static constexpr layout spread = layout::interleaved;

  array<typename Terms::keys_type::key, tuning::batch> keys_{};
  array<array<typename Terms::bits, Length>, tuning::batch> values_{};
  /// Where the next key to fetch is, and the next piece to take. Stepping these saves a division for each piece.
  grid_position fetching_, taking_;

 public:
  ATOMSMITH_DETAIL_FN row_reader(const Terms& all, size_t first)
      : fetching_(first + launch::thread(), launch::threads(), all.width / Length), taking_(fetching_) {}

  ATOMSMITH_DETAIL_FN void fetch(const Terms& all, [[maybe_unused]] size_t start, unsigned left) {
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k, fetching_.advance(all.width / Length)) {
      if (offset_in_round<spread>(k) >= left) continue;
      keys_[k] = all.keys.template load<1, again>(fetching_.row)[0];
      if constexpr (Length == 1) {
        values_[k] = all.template load<1>({start + offset_in_round<spread>(k), fetching_.row, fetching_.column});
      }
    }
  }

  template <class Batch>
  ATOMSMITH_DETAIL_FN void take(const Terms& all, size_t start, unsigned left, Batch& taken) {
    const size_t pieces = all.width / Length;
    array<spot, tuning::batch> spots;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k, taking_.advance(pieces)) {
      const size_t row = offset_in_round<spread>(k) < left ? scatter::row_of(all.keys, keys_[k]) : nowhere;
      taken.cells[k] = static_cast<typename Batch::cell>(row != nowhere ? row * pieces + taking_.column : nowhere);
      spots[k] = {(start + offset_in_round<spread>(k)) * Length, taking_.row, taking_.column * Length};
    }
    auto values = values_;
    if constexpr (Length > 1 && !is_gathered<decltype(all.values)>) {
      array<typename Terms::template packed<Length>, tuning::batch> words{};
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        if (taken.cells[k] != Batch::none) words[k] = all.template fetch<Length, once>({spots[k].item, {}, true}, 0);
      }
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) values[k] = Terms::template unpacked<Length>(words[k]);
    } else if constexpr (Length > 1) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        if (taken.cells[k] != Batch::none) values[k] = all.template load<Length>(spots[k]);
      }
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int column = 0; column < Length; ++column) taken.operands[k][column] = all.convert(values[k][column]);
    }
  }
};

/// The unit is a piece: `Length` values of one row, which go to one cell of `Length` operands of type `Bits`.
template <class Terms, class Bits, int Length>
struct portion {
  using operands = array<Bits, Length>;

  const Terms& all;
  /// They are less than 2^32 apart.
  size_t first, last;

  /// All threads call `use(batch)` for each round. Terms that other blocks read too are read `again`.
  template <class Cell, layout Layout, unsigned How = once, class Use>
  ATOMSMITH_DETAIL_FN void each_batch(Use use) const {
    choose_t<Terms::in_rows, row_reader<Terms, Length>, scalar_reader<Terms, Layout, How>> reader(all, first);
    size_t start = first;
    auto left = static_cast<unsigned>(last - first);
    reader.fetch(all, start, left);
    ATOMSMITH_DETAIL_ROLLED
    while (left != 0) {
      batch<Bits, Length, Cell> taken;
      reader.take(all, start, left, taken);
      const unsigned round = launch::threads() * tuning::batch;
      start += round;
      left -= least(left, round);
      reader.fetch(all, start, left);
      use(taken);
    }
  }

  /// The same for short rows of single values. A thread takes whole rows, so that it reads and checks each key once. A
  /// batch is one column of them, and a row belongs to the block that has its first piece.
  template <class Use>
  ATOMSMITH_DETAIL_FN void each_column(Use use) const {
    const size_t width = all.width, end = divided_up(last, width);
    ATOMSMITH_DETAIL_ROLLED
    for (size_t start = divided_up(first, width); start < end; start += size_t{launch::threads()} * tuning::batch) {
      const auto position = [&](int k) { return start + offset_in_round<layout::interleaved>(k); };
      array<typename Terms::keys_type::key, tuning::batch> keys;
      array<size_t, tuning::batch> rows;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) keys[k] = all.keys.template load<1>(least(position(k), end - 1))[0];
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        rows[k] = position(k) < end ? scatter::row_of(all.keys, keys[k]) : nowhere;
      }
      ATOMSMITH_DETAIL_ROLLED
      for (unsigned column = 0; column < width; ++column) {
        batch<Bits, 1, unsigned> taken{};
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < tuning::batch; ++k) {
          // Such cells fit a table, and so 32 bits.
          const unsigned cell = static_cast<unsigned>(rows[k]) * static_cast<unsigned>(width) + column;
          taken.cells[k] = rows[k] != nowhere ? cell : taken.none;
          if (rows[k] != nowhere) {
            taken.operands[k][0] = all.convert(all.template load<1, again>(all.at(position(k), column))[0]);
          }
        }
        use(taken);
      }
    }
  }
};

}  // namespace atomsmith::detail::scatter
