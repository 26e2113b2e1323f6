// A block's share of the terms, which its threads go through in batches. Each loads its next batch before it uses this
// one.
#pragma once

#include "../warp/this_warp.hpp"
#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// Which terms a thread takes of each round: `adjacent` ones, which it can load and fold together, or every so many, so
/// that sorted keys make its warp update neighbouring cells. Rows are always `interleaved`.
enum class layout { adjacent, interleaved };

/// The cells of a batch, with `nowhere` for a term that is left out, and their operands.
template <class Bits, int Length>
struct batch {
  array<size_t, tuning::batch> cells;
  array<array<Bits, Length>, tuning::batch> operands;
};

template <layout Layout>
ATOMSMITH_DETAIL_FN unsigned offset_in_round(int k) {
  const auto item = static_cast<unsigned>(k);
  return Layout == layout::adjacent ? launch::thread() * tuning::batch + item
                                    : item * launch::threads() + launch::thread();
}

/// In each round, which begins at the term `start` and has so many terms `left`, `fetch` and then `take` are called
/// once.
template <class Terms, layout Layout>
class scalar_reader {
  array<typename Terms::keys_type::key, tuning::batch> keys_{};
  array<typename Terms::bits, tuning::batch> values_{};

 public:
  ATOMSMITH_DETAIL_FN scalar_reader(const Terms&, size_t) {}

  ATOMSMITH_DETAIL_FN void fetch(const Terms& all, size_t start, unsigned left) {
    if (Layout == layout::adjacent && ATOMSMITH_DETAIL_LIKELY(offset_in_round<Layout>(tuning::batch - 1) < left)) {
      keys_ = all.keys.template load<tuning::batch>(start + offset_in_round<Layout>(0));
      values_ = all.template load<tuning::batch>(start + offset_in_round<Layout>(0));
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        if (offset_in_round<Layout>(k) >= left) continue;
        keys_[k] = all.keys.template load<1>(start + offset_in_round<Layout>(k))[0];
        values_[k] = all.template load<1>(start + offset_in_round<Layout>(k))[0];
      }
    }
  }

  template <class Batch>
  ATOMSMITH_DETAIL_FN void take(const Terms& all, size_t, unsigned left, size_t low, size_t high, Batch& taken) const {
    bool is_ordinary = offset_in_round<Layout>(tuning::batch - 1) < left;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) is_ordinary &= all.keys.is_good(keys_[k]);
    if (ATOMSMITH_DETAIL_LIKELY(is_ordinary)) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) taken.cells[k] = all.keys.row_of_good(keys_[k]);
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        taken.cells[k] = offset_in_round<Layout>(k) < left ? scatter::row_of(all.keys, keys_[k]) : nowhere;
      }
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) {
      if (taken.cells[k] < low || taken.cells[k] >= high) taken.cells[k] = nowhere;
      taken.operands[k][0] = all.convert(values_[k], taken.cells[k] != nowhere ? taken.cells[k] : 0);
    }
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
      keys_[k] = all.keys.template load<1, false>(fetching_.row)[0];
      if constexpr (Length == 1) values_[k] = all.template load<1>(start + offset_in_round<spread>(k));
    }
  }

  template <class Batch>
  ATOMSMITH_DETAIL_FN void take(const Terms& all, size_t start, unsigned left, size_t low, size_t high, Batch& taken) {
    const size_t pieces = all.width / Length;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k, taking_.advance(pieces)) {
      const size_t row = offset_in_round<spread>(k) < left ? scatter::row_of(all.keys, keys_[k]) : nowhere;
      const size_t cell = row * pieces + taking_.column;
      taken.cells[k] = row != nowhere && cell >= low && cell < high ? cell : nowhere;
    }
    auto values = values_;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) {
      if (Length > 1 && taken.cells[k] != nowhere) {
        values[k] = all.template load<Length>((start + offset_in_round<spread>(k)) * Length);
      }
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) {
      const size_t first = taken.cells[k] != nowhere ? taken.cells[k] * Length : 0;
      ATOMSMITH_DETAIL_UNROLLED
      for (int column = 0; column < Length; ++column) {
        taken.operands[k][column] = all.convert(values[k][column], first + static_cast<size_t>(column));
      }
    }
  }
};

/// The unit is a piece: `Length` values of one row, which go to one cell of `Length` operands of type `Bits`.
template <class Terms, class Bits, int Length>
struct portion {
  using operands = array<Bits, Length>;

  const Terms& all;
  size_t first, last;

  /// All threads call `use(batch)` for each round. A batch has the pieces whose cells are from `low` and below `high`.
  template <layout Layout, class Use>
  ATOMSMITH_DETAIL_FN void each_batch(Use use, size_t low = 0, size_t high = nowhere) const {
    const unsigned round = launch::threads() * tuning::batch;
    const auto left_from = [&](size_t start) {
      return static_cast<unsigned>(start < last ? least(last - start, size_t{round}) : 0);
    };
    choose_t<Terms::in_rows, row_reader<Terms, Length>, scalar_reader<Terms, Layout>> reader(all, first);
    reader.fetch(all, first, left_from(first));
    ATOMSMITH_DETAIL_ROLLED
    for (size_t start = first; start < last; start += round) {
      batch<Bits, Length> taken;
      reader.take(all, start, left_from(start), low, high, taken);
      reader.fetch(all, start + round, left_from(start + round));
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
        batch<Bits, 1> taken{};
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < tuning::batch; ++k) {
          // Such cells fit a table, and so 32 bits.
          const unsigned cell = static_cast<unsigned>(rows[k]) * static_cast<unsigned>(width) + column;
          taken.cells[k] = rows[k] != nowhere ? cell : nowhere;
          if (rows[k] != nowhere) {
            taken.operands[k][0] = all.convert(all.template load<1, false>(position(k) * width + column)[0], cell);
          }
        }
        use(taken);
      }
    }
  }

  /// Calls `use(cell, operands)` for each piece, after `prepare` for its batch. A long `use` should be `Rolled`.
  template <layout Layout, bool Rolled, class Prepare, class Use>
  ATOMSMITH_DETAIL_FN void each(Prepare prepare, Use use, size_t low = 0, size_t high = nowhere) const {
    const auto use_batch = [&](batch<Bits, Length>& taken) ATOMSMITH_DETAIL_INLINED {
      prepare(taken);
      const this_warp<backend> lanes{};
      if constexpr (Rolled || runtime::compiles_at_launch) {
        // Shifting keeps the batch in registers, which indexing by `k` would not.
        ATOMSMITH_DETAIL_ROLLED
        for (int k = 0; k < tuning::batch; ++k) {
          if (taken.cells[0] != nowhere) use(taken.cells[0], taken.operands[0]);
          lanes.rejoin();
          ATOMSMITH_DETAIL_UNROLLED
          for (int next = 1; next < tuning::batch; ++next) {
            taken.cells[next - 1] = taken.cells[next];
            taken.operands[next - 1] = taken.operands[next];
          }
        }
      } else {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < tuning::batch; ++k) {
          if (taken.cells[k] != nowhere) use(taken.cells[k], taken.operands[k]);
          lanes.rejoin();
        }
      }
    };
    each_batch<Layout>(use_batch, low, high);
  }
};

}  // namespace atomsmith::detail::scatter
