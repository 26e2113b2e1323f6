// The kernel that reduces terms into cells, by the methods of kernel_plan.hpp.
#pragma once

#include "../../block_combiner.hpp"
#include "kernel_plan.hpp"
#include "runs.hpp"

namespace atomsmith::detail::scatter {

/// Whether memory may take four cells of `T` in one instruction. One that reads first is better off without.
template <class Op, class T>
inline constexpr bool takes_quads = sizeof(T) == 4 && has_formula<Op, typename vector_type<type_of<T>, 4>::type>() &&
                                    !typed_operation<Op, T>::idempotent && !runtime::compiles_at_launch;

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
  using output = typename detail::output_of<T, operation::needs_lock>::type;
  using table_type = detail::table<Op, T, with_subnormals>;
  using hot_type = hot_cells<Op, T, can_tabulate && !Terms::in_rows && sizeof(bits) <= 8>;

  template <class Scope, class Space>
  static constexpr bool is_native_in =
      is_native_v<Op, T, target::current, Scope, Space, form::store_t, with_subnormals>;

  Terms terms;
  output out;
  kernel_plan plan;

  ATOMSMITH_DETAIL_HOST_FN reducing_kernel(const Terms& given, output cells, size_t rows, const tuning& constants,
                                           const device& gpu)
      : terms(given), out(cells), plan(constants, gpu, facts(), rows, given.count, given.width / Length) {}

  ATOMSMITH_DETAIL_HOST_FN size_t shared_bytes() const {
    if (plan.table_bytes == 0) return 0;
    const bool is_sampled = !plan.needs_no_sample(facts(), false);
    return sizeof(hot_type) + (is_sampled && plan.table_bytes < sizeof(sample) ? sizeof(sample) : plan.table_bytes);
  }

  ATOMSMITH_DETAIL_FN choice choose(void* shared) const {
    if (plan.needs_no_sample(facts(), table_type::never_loops)) return plan.without_sample();
    auto* const hot = static_cast<hot_type*>(shared);
    auto* const look = static_cast<sample*>(static_cast<void*>(hot + 1));
    return plan.choose(facts(), look->template take<hot_type::is_used>(terms.keys, terms.count, plan.slice_rows, *hot));
  }

  ATOMSMITH_DETAIL_FN void operator()(unsigned block, unsigned, void* shared) const {
    if (terms.keys.leaves_out_all()) return;
    const size_t first = least(block * plan.pieces_per_block, plan.pieces);
    const work mine{{terms, first, least(first + plan.pieces_per_block, plan.pieces)},
                    choose(shared),
                    static_cast<hot_type*>(shared)};
    if (mine.chosen.has_hot_cells) mine.hot->clear();
    if (mine.chosen.by == method::table) {
      if constexpr (can_tabulate) tabulate(mine, block);
    } else if (mine.chosen.by == method::combiner) {
      combine(mine);
    } else {
      send_out(mine);
    }
    if (mine.chosen.has_hot_cells) {
      mine.hot->drain([&](size_t cell, auto total) ATOMSMITH_DETAIL_INLINED { pass_on(cell, total); });
    }
  }

 private:
  static ATOMSMITH_DETAIL_FN cell_facts facts() {
    return {sizeof(typename operation::slot) * Length, sizeof(hot_type), can_tabulate, operation::idempotent,
            stalls_before<Op, T, double>};
  }

  struct work {
    share all;
    choice chosen;
    hot_type* hot;

    ATOMSMITH_DETAIL_FN void* table() const { return hot + 1; }

    ATOMSMITH_DETAIL_FN void fold_any_runs([[maybe_unused]] batch<bits, Length>& taken) const {
      if constexpr (!Terms::in_rows && operation::associative) {
        if (chosen.folds_runs || (chosen.watches_runs && scatter::is_in_long_runs(taken))) {
          scatter::fold_runs<Op, T>(taken);
        }
      }
    }

    /// Calls `use(cell, operands)` for what is left after the runs and the hot cells.
    template <bool Rolled, class Use>
    ATOMSMITH_DETAIL_FN void each(Use use, size_t low = 0, size_t high = nowhere) const {
      const auto prepare = [&](batch<bits, Length>& taken) ATOMSMITH_DETAIL_INLINED { fold_any_runs(taken); };
      const auto use_unless_hot = [&](size_t cell, operands values) ATOMSMITH_DETAIL_INLINED {
        if (!(chosen.has_hot_cells && hot->absorb(cell, values[0]))) use(cell, values);
      };
      all.template each<layout::adjacent, Rolled>(prepare, use_unless_hot, low, high);
    }
  };

  ATOMSMITH_DETAIL_FN void tabulate(const work& mine, unsigned block) const {
    const table_type totals(static_cast<bits*>(mine.table()), static_cast<unsigned>(plan.cells) * plan.copies);
    totals.clear({launch::thread(), launch::threads()});
    launch::sync_block();
    const unsigned copy = launch::thread() & (plan.copies - 1);
    const bool has_many_keys = plan.cells >= many_keys;
    const auto fold_batch = [&](batch<bits, 1>& taken) ATOMSMITH_DETAIL_INLINED {
      mine.fold_any_runs(taken);
      const this_warp<backend> lanes{};
      if (mine.chosen.has_hot_cells) {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < tuning::batch; ++k) {
          if (mine.hot->absorb(taken.cells[k], taken.operands[k][0])) taken.cells[k] = nowhere;
        }
        lanes.rejoin();
      }
      array<bool, tuning::batch> is_due;
      array<unsigned, tuning::batch> places;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        const auto cell = static_cast<unsigned>(taken.cells[k]);
        is_due[k] = cell != static_cast<unsigned>(nowhere);
        places[k] = (is_due[k] ? cell : launch::thread()) * plan.copies + copy;
      }
      const auto values = detail::bit_cast<array<bits, tuning::batch>>(taken.operands);
      if constexpr (table_type::overlaps) {
        static_assert(tuning::block_threads <= many_keys, "each thread has a cell for the terms that are not due");
        if (has_many_keys) totals.try_together(places, values, is_due);
      }
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        if (is_due[k]) totals.fold(places[k], 0, values[k], !table_type::overlaps && has_many_keys);
      }
      lanes.rejoin();
    };
    if (!Terms::in_rows || plan.pieces_in_row >= plan.constants.short_row) {
      mine.all.template each_batch<layout::adjacent>(fold_batch);
    } else if constexpr (Terms::in_rows) mine.all.each_column(fold_batch);
    launch::sync_block();
    if (plan.copies == 1) drain_cells(totals, block);
    else drain_copies(totals);
  }

  /// All blocks have the same cells. Each starts elsewhere, so that they seldom meet.
  ATOMSMITH_DETAIL_FN void drain_cells(const table_type& totals, unsigned block) const {
    constexpr unsigned length = takes_quads<Op, T> ? 4 : 1;
    const auto size = static_cast<unsigned>(plan.cells);
    const unsigned steps = (size + length - 1) / length, shift = block * (steps / plan.blocks) / 32 * 32;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned step = launch::thread(); step < steps; step += launch::threads()) {
      const unsigned first = (step + shift < steps ? step + shift : step + shift - steps) * length;
      if constexpr (length > 1) {
        if (first + length <= size) {
          const auto values = detail::read(reinterpret_cast<const bits128*>(totals.value(first)));
          const auto parts = detail::bit_cast<array<bits, int{length}>>(values);
          // A cell that no term goes to is not touched.
          const bits none = operation::identity();
          if (parts[0] != none && parts[1] != none && parts[2] != none && parts[3] != none) {
            write_out(first, detail::bit_cast<array<T, int{length}>>(values));
            continue;
          }
        }
      }
      ATOMSMITH_DETAIL_ROLLED
      for (unsigned cell = first; cell < least(first + length, size); ++cell) {
        const bits total = *totals.value(cell);
        if (total != operation::identity()) write_out(cell, detail::bit_cast<array<T, 1>>(total));
      }
    }
  }

  ATOMSMITH_DETAIL_FN void drain_copies(const table_type& totals) const {
    const unsigned run = least(plan.copies, most_copies);
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned item = launch::thread(); item < totals.capacity() / run; item += launch::threads()) {
      if (bits total{}; totals.template take_total<taking::once>(item, run, 0, total)) {
        pass_on(item * run / plan.copies, total);
      }
    }
  }

  template <int Count>
  ATOMSMITH_DETAIL_FN void write_out(size_t first, const array<T, Count>& values) const {
    if constexpr (Count == 1) {
      ::atomsmith::store_op<Op>(out + first, values[0], order::relaxed, scope::device, space::global,
                                with_subnormals{});
    } else {
      atomic_span<T, thread_scope_device, order::relaxed_t, space::global_t, with_subnormals>(out + first, Count)
          .template store_op<Op>(0, values.items, Count);
    }
  }

  ATOMSMITH_DETAIL_FN void pass_on(size_t cell, bits total) const {
    if (total != operation::identity()) {
      ::atomsmith::reduce_op<Op>(out + cell, detail::bit_cast<T>(total), space::global, with_subnormals{});
    }
  }

  ATOMSMITH_DETAIL_FN void combine(const work& mine) const {
    combiner kept(mine.table(), plan.bytes_for_combiner(mine.chosen), out, plan.cells);
    mine.template each<true>([&](size_t cell, operands values) ATOMSMITH_DETAIL_INLINED {
      if constexpr (Length == 1) kept.update(cell, detail::bit_cast<T>(values[0]));
      else kept.update(cell, detail::bit_cast<array<T, Length>>(values).items);
    });
    kept.flush();
  }

  /// Only slices that the sample found get a pass. So that no cell is missed, each pass starts where the one before it
  /// ended, and the last has no upper limit. Blocks keep pace with each other well enough without waiting.
  ATOMSMITH_DETAIL_FN void send_out(const work& mine) const {
    const auto reduce = [&](size_t cell, operands values) ATOMSMITH_DETAIL_INLINED {
      const auto given = detail::bit_cast<array<T, Length>>(values);
      // A call would first wait for the next batch, so the test that `reduce_op` starts with is made here.
      if constexpr (!operation::idempotent && (Length > 1 || is_native_in<scope::device_t, space::global_t>)) {
        const auto lanes = this_warp<backend>::sample(cell * sizeof(operands));
        if (ATOMSMITH_DETAIL_LIKELY(!lanes.is_crowded()) || lanes.is_sorted_and_short()) {
          return write_out(cell * Length, given);
        }
      }
      if constexpr (operation::needs_lock) {
        out.template reduce<Op, scope::device_t>(cell, given[0]);
      } else {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < Length; ++k) {
          ::atomsmith::reduce_op<Op>(out + cell * Length + k, given[k], space::global, with_subnormals{});
        }
      }
    };
    if constexpr (!Terms::in_rows) {
      if (mine.chosen.by == method::in_order) {
        return mine.all.template each<layout::interleaved, false>([](const auto&) {}, reduce);
      }
    }
    const size_t slice_cells = plan.slice_rows * plan.pieces_in_row;
    bits32 slices = mine.chosen.slices;
    ATOMSMITH_DETAIL_ROLLED
    for (size_t low = 0, high = slice_cells; low != nowhere; high += slice_cells, slices >>= 1) {
      if (slices > 1 && slices % 2 == 0) continue;
      if (slices <= 1) high = nowhere;
      mine.template each<false>(reduce, low, high);
      low = high;
    }
  }
};

}  // namespace atomsmith::detail::scatter
