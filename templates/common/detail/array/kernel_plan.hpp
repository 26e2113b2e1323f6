// How a GPU reduces terms into cells. The host plans the launch from the sizes, and each block chooses a method from a
// sample of the keys.
#pragma once

#include "sample.hpp"

namespace atomsmith::detail::scatter {

enum class method {
  /// Every cell has copies in shared memory.
  table,
  /// A `block_combiner` keeps the cells that come back.
  combiner,
  /// Straight to memory.
  direct,
  /// The same for sorted keys, which memory takes together if neighbouring lanes have neighbouring terms.
  in_order,
};

struct choice {
  method by;
  /// What comes before the method: folding runs of equal keys, and `hot_cells`.
  bool folds_runs = false, has_hot_cells = false;
  /// For `direct`, a bit for each slice of the output that gets a pass over the input, so that it stays in the cache.
  bits32 slices = 0;
  /// Whether to look for long runs that the sample has not seen. They do no harm if each thread has its own table.
  bool watches_runs = true;
};

/// What the plan needs to know of an operation on a type.
struct cell_facts {
  size_t bytes;
  /// Of `hot_cells`.
  size_t reserved_bytes;
  bool can_tabulate, is_idempotent, can_stall;
};

struct kernel_plan {
  tuning constants;
  /// A piece is one or four values, and a cell is where one goes.
  size_t pieces_in_row, pieces, cells;
  unsigned blocks = 1;
  size_t pieces_per_block = 0;
  /// The shared memory after the reserved bytes. It is zero if the work is too small for a sample.
  size_t table_bytes = 0;
  /// Of each cell, if all fit in shared memory.
  unsigned copies = 0;
  /// Zero unless slices may pay.
  size_t slice_rows = 0;

  ATOMSMITH_DETAIL_HOST_FN kernel_plan(const tuning& table, const device& gpu, cell_facts cell, size_t rows,
                                       size_t count, size_t row_pieces)
      : constants(table), pieces_in_row(row_pieces), pieces(count * row_pieces), cells(rows * row_pieces) {
    share_out(tuning::batch, gpu);
    const size_t room = (gpu.shared_bytes - cell.reserved_bytes) / 16 * 16;
    const bool fits = cells <= pieces_per_block && cells * cell.bytes <= room;
    if (pieces < (fits ? constants.fewest_for_table : constants.fewest_for_cache) || count < sample::group ||
        cells == 0 || room < sizeof(sample)) {
      share_out(1, gpu);
    } else if (fits) {
      const size_t entries = least(least(constants.table_bytes, room) / cell.bytes, pieces_per_block);
      // The lanes on a wide row have different cells, and copies would only put those in the same banks.
      const unsigned copy_limit = row_pieces >= constants.wide_row ? 1 : tuning::block_threads;
      for (copies = 1; copies < copy_limit && cells * 2 * copies <= entries;) copies *= 2;
      table_bytes = divided_up(cells * copies * cell.bytes, 16) * 16;
    } else {
      const size_t slot_bytes = cell.bytes + sizeof(unsigned);
      size_t slot_count = cell.is_idempotent ? constants.slots_if_idempotent : constants.combiner_slots;
      while (slot_count > 1 &&
             (slot_count * slot_bytes > least(constants.combiner_bytes, room) || slot_count * 4 > pieces_per_block)) {
        slot_count /= 2;
      }
      table_bytes = slot_count * slot_bytes;
      if (row_pieces < constants.wide_row) plan_slices(gpu, cells * cell.bytes, rows);
    }
    // Without a table, hot cells have the fewest copies.
    const size_t sharing = copies != 0 ? copies : hot_keys::fewest_copies;
    if (cell.can_stall) share_among(blocks * divided_up(count / blocks / sharing + 1, constants.rows_per_copy));
  }

  /// `is_native` says whether shared memory has an instruction, which sorts out collisions faster than lanes could.
  ATOMSMITH_DETAIL_FN bool needs_no_sample(cell_facts cell, bool is_native) const {
    return table_bytes == 0 || (cell.can_tabulate && copies >= (is_native ? 1 : constants.enough_copies));
  }

  ATOMSMITH_DETAIL_FN choice without_sample() const {
    return {table_bytes == 0 ? method::in_order : method::table, false, false, 0, copies < tuning::block_threads};
  }

  ATOMSMITH_DETAIL_FN choice choose(cell_facts cell, const key_counts& found) const {
    const unsigned percent = copies != 0 ? constants.changes_percent_in_table : constants.changes_percent;
    const bool in_runs = pieces_in_row == 1 && found.changes * 100 < found.keys * percent, is_skewed = found.hot != 0;
    if (copies != 0) {
      const bool is_calm = in_runs || is_skewed || found.crowded * constants.crowded_one_in <= found.keys;
      return {cell.can_tabulate && (is_calm || pieces_in_row >= constants.wide_row) ? method::table : method::combiner,
              in_runs, is_skewed};
    }
    // Two repeats can be chance, even among more keys than the cache holds.
    const bool are_many = found.repeats <= 2;
    bool come_back = !are_many && found.repeats * constants.repeated_one_in > found.changes;
    // A read that saves the write is as good as a table, and a table holds few wide rows.
    if (cell.is_idempotent) come_back = come_back && 4 * found.repeats > 3 * found.changes;
    if (pieces_in_row >= constants.wide_row) come_back = is_skewed || found.long_runs != 0;
    if (come_back) return {method::combiner, in_runs, is_skewed};
    if (!in_runs && !is_skewed && 2 * found.jumps < found.changes) return {method::in_order};
    return {method::direct, in_runs, is_skewed, are_many && !in_runs ? found.slices : 0};
  }

  ATOMSMITH_DETAIL_FN size_t bytes_for_combiner(const choice& chosen) const {
    return copies == 0 && chosen.has_hot_cells ? least(table_bytes, constants.combiner_bytes_if_skewed) : table_bytes;
  }

 private:
  ATOMSMITH_DETAIL_HOST_FN void share_out(size_t least_per_thread, const device& gpu) {
    share_among(least(divided_up(pieces, tuning::block_threads * least_per_thread), size_t{gpu.processors}));
  }

  ATOMSMITH_DETAIL_HOST_FN void share_among(size_t block_count) {
    constexpr size_t whole_warps = 256;
    blocks = static_cast<unsigned>(block_count);
    pieces_per_block = divided_up(divided_up(pieces, blocks), whole_warps) * whole_warps;
  }

  ATOMSMITH_DETAIL_HOST_FN void plan_slices(const device& gpu, size_t bytes, size_t rows) {
    const size_t slice_bytes = gpu.cache_bytes / 100 * constants.slice_percent;
    const size_t slices = slice_bytes == 0 ? 0 : divided_up(bytes, slice_bytes);
    const bool is_reused = pieces / constants.terms_per_sector >= bytes / constants.sector_bytes;
    if (slices > 1 && slices <= least(constants.most_slices, slice_limit) && is_reused) {
      slice_rows = divided_up(rows, slices);
    }
  }
};

}  // namespace atomsmith::detail::scatter
