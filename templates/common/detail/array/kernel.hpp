// The kernel that reduces terms into cells, by the methods of kernel_plan.hpp.
#pragma once

#include "../../block_combiner.hpp"
#include "kernel_plan.hpp"
#include "operation_totals.hpp"
#include "partition.hpp"
#include "runs.hpp"
#include "walk.hpp"

namespace atomsmith::detail::scatter {

/// Its cells are `Length` values of type `T`.
template <class Op, class T, int Length, class Terms>
struct reducing_kernel {
  using operation = typed_operation<Op, T>;
  using bits = typename operation::bits;
  using share = portion<Terms, bits, Length>;
  using operands = typename share::operands;
  using combiner =
      block_combiner<Op, choose_t<Length == 1, T, T[size_t{Length}]>, dynamic_slots, space::global_t, with_subnormals>;
  static constexpr bool can_tabulate =
      Length == 1 && operation::has_identity && operation::associative && !operation::is_guarded;
  /// Whether it has `hot_cells` and slices. With those and a partition, SYCL's runtime takes minutes to compile it.
  static constexpr bool can_divide =
      can_tabulate && !Terms::in_rows && sizeof(bits) <= 8 && !runtime::compiles_at_launch;
  /// An exact sum leaves most of its cells unused, and is quicker with atomics.
  static constexpr bool can_deal = can_divide && !Terms::keys_type::brings_operand;
  static constexpr bool can_walk = Terms::in_rows && operation::associative;
  using table_type = copied_table<Op, T>;
  using totals_type = operation_totals<Op, T, T, shared_output<Op, T>>;
  using hot_type = hot_cells<Op, T, can_divide>;

  template <class Scope, class Space>
  static constexpr bool is_native_in =
      is_native_v<Op, T, target::current, Scope, Space, form::store_t, with_subnormals>;

  Terms terms;
  shared_output<Op, T> out;
  kernel_plan plan;
  dealt_terms<bits> dealt{};
  /// The blocks of the launches before this one.
  size_t earlier_blocks = 0;

  ATOMSMITH_DETAIL_HOST_FN reducing_kernel(const Terms& given, shared_output<Op, T> cells, const tuning& constants,
                                           const device& gpu, bool may_take_scratch)
      : terms(given),
        out(cells),
        plan(constants, gpu, facts(), given.keys.size, given.count, given.width / Length,
             can_deal && may_take_scratch) {}

  ATOMSMITH_DETAIL_HOST_FN size_t shared_bytes() const {
    if (plan.table_bytes == 0) return 0;
    const bool is_sampled = !plan.needs_no_sample(facts(), false);
    return sizeof(hot_type) + (is_sampled && plan.table_bytes < sizeof(sample) ? sizeof(sample) : plan.table_bytes);
  }

  ATOMSMITH_DETAIL_FN choice choose(const typename Terms::keys_type& keys, void* shared) const {
    if (plan.needs_no_sample(facts(), table_type::never_loops)) return plan.without_sample();
    auto* const hot = static_cast<hot_type*>(shared);
    auto* const look = static_cast<sample*>(static_cast<void*>(hot + 1));
    return plan.choose(facts(), look->template take<hot_type::is_used>(keys, terms.count, *hot));
  }

  ATOMSMITH_DETAIL_FN void operator()(unsigned block, unsigned, void* shared) const {
    auto* const hot = static_cast<hot_type*>(shared);
    if (terms.keys.leaves_out_all()) return leave_bins_empty(block);
    Terms own = terms;
    own.keys.prepare();
    const choice chosen = choose(own.keys, shared);
    const unsigned together = can_divide && chosen.by == method::slices ? plan.slices : 1;
    const size_t first = least((earlier_blocks + block - block % together) * plan.pieces_per_block, plan.pieces);
    const work mine{{own, first, least(first + together * plan.pieces_per_block, plan.pieces)}, chosen, hot};
    if (chosen.by == method::partition) {
      if constexpr (can_deal) deal(mine, block);
      return;
    }
    leave_bins_empty(block);
    if (chosen.has_hot_cells) hot->clear();
    if (chosen.by == method::table) {
      if constexpr (can_tabulate) tabulate<false>(mine, block);
    } else if (chosen.by == method::slices) {
      if constexpr (can_divide) tabulate<true>(mine, block);
    } else if (chosen.by == method::segments) {
      if constexpr (can_walk) walk_rows(mine);
    } else if (chosen.by == method::combiner) {
      combine(mine);
    } else {
      send_out(mine);
    }
    if (chosen.has_hot_cells) {
      hot->drain([&](size_t cell, auto total) ATOMSMITH_DETAIL_INLINED {
        if (total != operation::identity()) out.reduce(cell, total);
      });
    }
  }

 private:
  static ATOMSMITH_DETAIL_FN cell_facts facts() {
    return {sizeof(typename operation::slot) * Length,
            sizeof(hot_type),
            can_tabulate,
            can_divide,
            can_walk,
            operation::idempotent,
            stalls_before<Op, T, double>};
  }

  struct work {
    share all;
    choice chosen;
    hot_type* hot;

    ATOMSMITH_DETAIL_FN void* table() const { return hot + 1; }

    template <class Batch>
    ATOMSMITH_DETAIL_FN void fold_any_runs([[maybe_unused]] Batch& taken) const {
      if constexpr (!Terms::in_rows && operation::associative) {
        if (chosen.folds_runs || (chosen.watches_runs && scatter::is_in_long_runs(taken))) {
          scatter::fold_runs<Op, T>(taken);
        }
      }
    }

    /// Calls `use(cell, operands)` for what is left after the runs and the hot cells.
    template <bool Rolled, class Use>
    ATOMSMITH_DETAIL_FN void each(Use use) const {
      all.template each_batch<size_t, layout::adjacent>([&](auto& taken) ATOMSMITH_DETAIL_INLINED {
        fold_any_runs(taken);
        taken.template each<Rolled>([&](size_t cell, operands values) ATOMSMITH_DETAIL_INLINED {
          if (!(chosen.has_hot_cells && hot->absorb(cell, values[0]))) use(cell, values);
        });
      });
    }
  };

  template <bool IsSlice>
  ATOMSMITH_DETAIL_FN void tabulate(const work& mine, unsigned block) const {
    const auto all_cells = static_cast<unsigned>(plan.cells);
    const unsigned start = IsSlice ? block % plan.slices * plan.cells_in_slice : 0;
    const unsigned own_cells = IsSlice ? least(plan.cells_in_slice, all_cells - start) : all_cells;
    const table_type totals(mine.table(), own_cells, IsSlice ? 1 : plan.copies);
    totals.clear();
    launch::sync_block();
    const auto fold_batch = [&](batch<bits, 1, unsigned>& taken) ATOMSMITH_DETAIL_INLINED {
      mine.fold_any_runs(taken);
      array<unsigned, tuning::batch> cells;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        cells[k] = !IsSlice || taken.cells[k] - start < own_cells ? taken.cells[k] - start : table_type::no_cell;
      }
      if (mine.chosen.has_hot_cells) {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < tuning::batch; ++k) {
          if (cells[k] == table_type::no_cell) continue;
          if (mine.hot->absorb(taken.cells[k], taken.operands[k][0])) cells[k] = table_type::no_cell;
        }
        this_warp<backend>::rejoin_all();
      }
      totals.fold(cells, detail::bit_cast<array<bits, tuning::batch>>(taken.operands));
    };
    if (!Terms::in_rows || plan.pieces_in_row >= plan.constants.short_row) {
      mine.all.template each_batch<unsigned, layout::adjacent, IsSlice ? again : once>(fold_batch);
    } else if constexpr (Terms::in_rows) mine.all.each_column(fold_batch);
    launch::sync_block();
    totals.drain_in_turn(out, start, block, plan.blocks);
  }

  /// A term whose bin is full goes straight out.
  ATOMSMITH_DETAIL_FN void deal(const work& mine, unsigned block) const {
    dealer<bits> bins(mine.table(), plan.map, plan.bins, dealt, block);
    bins.start();
    auto left = static_cast<unsigned>(mine.all.last - mine.all.first);
    unsigned in_tile = 0;
    mine.all.template each_batch<unsigned, layout::adjacent>(
        [&](batch<bits, 1, unsigned>& taken) ATOMSMITH_DETAIL_INLINED {
          mine.fold_any_runs(taken);
          bins.deal(taken);
          if (taken.has_any()) {
            taken.template each<true>([&](size_t cell, operands values)
                                          ATOMSMITH_DETAIL_INLINED { out.reduce(cell, values[0]); });
          }
          const unsigned round = least(launch::threads() * tuning::batch, left);
          left -= round;
          in_tile += round;
          if (in_tile != plan.bins.tile_terms && left != 0) return;
          bins.end_tile();
          in_tile = 0;
        });
    bins.finish();
  }

  ATOMSMITH_DETAIL_FN void leave_bins_empty([[maybe_unused]] unsigned block) const {
    if constexpr (can_deal) {
      if (plan.bins.capacity != 0) dealer<bits>::leave_empty(plan.map, plan.bins, dealt, block, 0);
    }
  }

  ATOMSMITH_DETAIL_FN void walk_rows(const work& mine) const {
    constexpr int length = piece_length<totals_type, Terms>;
    if (terms.template has_aligned_pieces<length>()) walk_pieces<length>(mine);
    else walk_pieces<1>(mine);
  }

  /// A row belongs to the block that has its first piece.
  template <int Columns>
  ATOMSMITH_DETAIL_FN void walk_pieces(const work& mine) const {
    const size_t begin = divided_up(mine.all.first, plan.pieces_in_row), pieces = terms.width / Columns;
    const auto rows = static_cast<unsigned>(divided_up(mine.all.last, plan.pieces_in_row) - begin);
    const unsigned length =
        pieces < plan.constants.short_row ? plan.constants.walked_short_rows : plan.constants.walked_rows;
    ATOMSMITH_DETAIL_ROLLED
    for (grid_position at(launch::thread(), launch::threads(), pieces); at.row * length < rows; at.advance(pieces)) {
      const unsigned first = static_cast<unsigned>(at.row) * length;
      scatter::walk<Columns>(totals_type{{}, out}, terms, begin + first, least(length, rows - first),
                             at.column * Columns);
    }
  }

  ATOMSMITH_DETAIL_FN void combine(const work& mine) const {
    combiner kept(mine.table(), plan.bytes_for_combiner(mine.chosen), out.cells, plan.cells);
    mine.template each<true>([&](size_t cell, operands values) ATOMSMITH_DETAIL_INLINED {
      if constexpr (Length == 1) kept.update(cell, detail::bit_cast<T>(values[0]));
      else kept.update(cell, detail::bit_cast<array<T, Length>>(values).items);
    });
    kept.flush();
  }

  ATOMSMITH_DETAIL_FN void send_out(const work& mine) const {
    const auto reduce = [&](size_t cell, operands values) ATOMSMITH_DETAIL_INLINED {
      // A call would first wait for the next batch, so the test that `reduce_op` starts with is made here.
      if constexpr (!operation::idempotent && (Length > 1 || is_native_in<scope::device_t, space::global_t>)) {
        const auto lanes = this_warp<backend>::sample(cell * sizeof(operands));
        if (ATOMSMITH_DETAIL_LIKELY(!lanes.is_crowded()) || lanes.is_sorted_and_short()) {
          return out.settle(cell * Length, values);
        }
      }
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Length; ++k) out.reduce(cell * Length + static_cast<size_t>(k), values[k]);
    };
    if constexpr (!Terms::in_rows) {
      if (mine.chosen.by == method::in_order) {
        return mine.all.template each_batch<size_t, layout::interleaved>(
            [&](batch<bits, 1, size_t>& taken) ATOMSMITH_DETAIL_INLINED { taken.template each<false>(reduce); });
      }
    }
    mine.template each<false>(reduce);
  }
};

}  // namespace atomsmith::detail::scatter
