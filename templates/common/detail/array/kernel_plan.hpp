// How a GPU reduces terms into cells. The host plans the launch from the sizes, and each block chooses a method from a
// sample of the keys.
#pragma once

#include "buckets.hpp"
#include "sample.hpp"

namespace atomsmith::detail::scatter {

enum class method {
  /// Every cell has copies in shared memory.
  table,
  /// A few blocks read the same terms, and each has a table for one slice of the cells.
  slices,
  /// The terms are dealt to buckets, which the next kernel reduces.
  partition,
  /// Each thread walks along some rows, and totals their runs.
  segments,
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
  /// Whether to look for long runs that the sample has not seen. They do no harm if each thread has its own table.
  bool watches_runs = true;
};

/// What the plan needs to know of an operation on a type.
struct cell_facts {
  size_t bytes;
  /// Of `hot_cells`.
  size_t reserved_bytes;
  bool can_tabulate, can_divide, can_walk, is_idempotent, can_stall;
};

struct kernel_plan {
  tuning constants;
  /// A piece is one or four values, and a cell is where one goes.
  size_t pieces_in_row, pieces, cells;
  /// Bins for all terms at once would take too much memory, so a long input takes several launches.
  unsigned blocks = 1, launches = 1;
  size_t pieces_per_block = 0;
  /// The shared memory after the reserved bytes, and the part of it that a combiner uses. They are zero if the work is
  /// too small for a sample.
  size_t table_bytes = 0, combiner_bytes = 0;
  /// Of each cell, if all fit in shared memory.
  unsigned copies = 0;
  /// These are zero unless the cells are cut into slices, and the next two unless they are partitioned.
  unsigned slices = 0, cells_in_slice = 0;
  bucket_map map;
  bin_plan bins;

  ATOMSMITH_DETAIL_HOST_FN kernel_plan(const tuning& table, const device& gpu, cell_facts cell, size_t rows,
                                       size_t count, size_t row_pieces, bool may_take_scratch)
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
      const auto are_enough = [&] {
        return copies >= most_copies && cells * copies * cell.bytes >= constants.small_table_bytes;
      };
      for (copies = 1; copies < copy_limit && cells * 2 * copies <= entries && !are_enough();) copies *= 2;
      table_bytes = combiner_bytes = divided_up(cells * copies * cell.bytes, 16) * 16;
    } else {
      const size_t slot_bytes = cell.bytes + sizeof(unsigned);
      size_t slot_count = cell.is_idempotent ? constants.slots_if_idempotent : constants.combiner_slots;
      while (slot_count > 1 &&
             (slot_count * slot_bytes > least(constants.combiner_bytes, room) || slot_count * 4 > pieces_per_block)) {
        slot_count /= 2;
      }
      table_bytes = combiner_bytes = slot_count * slot_bytes;
      if (cell.can_divide && !plan_slices(cell, room) && may_take_scratch) plan_partition(cell, room);
    }
    // Without a table, hot cells have the fewest copies.
    const size_t sharing = copies != 0 ? copies : slices != 0 ? 1 : hot_keys::fewest_copies;
    if (bins.capacity != 0) return;
    const size_t against_stalls =
        cell.can_stall ? divided_up(count / blocks / sharing + 1, constants.rows_per_copy) : 1;
    share_among(blocks * most(against_stalls, divided_up(pieces_per_block, tuning::most_pieces_per_block)));
  }

  /// `is_native` says whether shared memory has an instruction, which sorts out collisions faster than lanes could.
  ATOMSMITH_DETAIL_FN bool needs_no_sample(cell_facts cell, bool is_native) const {
    return table_bytes == 0 || (cell.can_tabulate && copies >= (is_native ? 1 : constants.enough_copies));
  }

  ATOMSMITH_DETAIL_FN choice without_sample() const {
    return {table_bytes == 0 ? method::in_order : method::table, false, false, copies < tuning::block_threads};
  }

  /// Blocks must agree on `segments` and `slices`, which share out the terms in their own ways. So those two depend
  /// only on counts that every block finds alike.
  ATOMSMITH_DETAIL_FN choice choose(cell_facts cell, const key_counts& found) const {
    const bool has_runs = found.changes * 100 < found.keys * constants.changes_percent_in_table;
    if (cell.can_walk && has_runs && found.changes >= constants.fewest_changes &&
        found.echoes * constants.echoed_one_in <= found.keys / sample::group) {
      return {method::segments};
    }
    const unsigned percent = copies != 0 ? constants.changes_percent_in_table : constants.changes_percent;
    const bool in_runs = pieces_in_row == 1 && found.changes * 100 < found.keys * percent, is_skewed = found.hot != 0;
    if (copies != 0) {
      const bool is_calm = in_runs || is_skewed || found.crowded * constants.crowded_one_in <= found.keys;
      return {cell.can_tabulate && (is_calm || pieces_in_row >= constants.wide_row) ? method::table : method::combiner,
              in_runs, is_skewed};
    }
    const bool is_sorted = 2 * found.jumps < found.changes;
    if (!in_runs && !is_sorted) {
      if (slices != 0 && found.crowded * constants.crowded_one_in_slices <= found.keys) {
        return {method::slices, false, is_skewed};
      }
      if (bins.capacity != 0 && !is_skewed && found.repeats * constants.repeated_one_in_buckets <= found.changes) {
        return {method::partition};
      }
    }
    // Two repeats can be chance, even among more keys than the cache holds.
    const size_t row_words = pieces_in_row == 1 && cell.bytes <= 8 ? 1 : pieces_in_row * divided_up(cell.bytes, 4);
    bool come_back = found.repeats > 2 && size_t{found.repeats} * constants.repeated_one_in > found.changes * row_words;
    come_back = come_back || (is_skewed && row_words > 1);
    // A read that saves the write is as good as a table, and a table holds few wide rows.
    if (cell.is_idempotent) come_back = come_back && 4 * found.repeats > 3 * found.changes;
    if (pieces_in_row >= constants.wide_row) come_back = is_skewed || found.long_runs != 0;
    if (come_back) return {method::combiner, in_runs, is_skewed};
    return {!in_runs && !is_skewed && is_sorted ? method::in_order : method::direct, in_runs, is_skewed};
  }

  ATOMSMITH_DETAIL_FN size_t bytes_for_combiner(const choice& chosen) const {
    const bool is_skewed = copies == 0 && chosen.has_hot_cells;
    return is_skewed ? least(combiner_bytes, constants.combiner_bytes_if_skewed) : combiner_bytes;
  }

 private:
  ATOMSMITH_DETAIL_HOST_FN void share_out(size_t least_per_thread, const device& gpu) {
    share_among(least(divided_up(pieces, tuning::block_threads * least_per_thread), size_t{gpu.processors}));
  }

  ATOMSMITH_DETAIL_HOST_FN void share_among(size_t block_count) {
    constexpr size_t whole_warps = 256;
    blocks = static_cast<unsigned>(block_count);
    pieces_per_block = divided_up(divided_up(pieces, size_t{blocks} * launches), whole_warps) * whole_warps;
  }

  /// The fewest buckets whose tables each fit in so many `bytes`.
  ATOMSMITH_DETAIL_HOST_FN size_t buckets_for(cell_facts cell, size_t bytes) const {
    const size_t lines = least(bytes / cell.bytes, bucket_map::most_cells_each) / bucket_map::line;
    return divided_up(divided_up(cells, bucket_map::line), lines);
  }

  ATOMSMITH_DETAIL_HOST_FN bool plan_slices(cell_facts cell, size_t room) {
    const size_t lines = divided_up(cells, bucket_map::line);
    const size_t count = most(divided_up(lines, room / cell.bytes / bucket_map::line), size_t{2});
    if (count > least(constants.most_slices, blocks) || cells / count > pieces_per_block || lines < count * count)
      return false;
    slices = static_cast<unsigned>(count);
    cells_in_slice = static_cast<unsigned>(divided_up(lines, count) * bucket_map::line);
    share_among(blocks / count * count);
    table_bytes = most(table_bytes, cells_in_slice * cell.bytes);
    return true;
  }

  ATOMSMITH_DETAIL_HOST_FN void plan_partition(cell_facts cell, size_t room) {
    constexpr size_t round = size_t{tuning::block_threads} * tuning::batch;
    // The bins' counts share the memory of a bucket's table.
    const size_t count_bytes = (blocks * (constants.dealt_per_block / round + 1) + 16) * sizeof(bits16);
    if (pieces_per_block < constants.fewest_dealt_per_block || cells / constants.cells_per_dealt_term > pieces) return;
    if (count_bytes > room / 2) return;
    const size_t buckets = divided_up(most(buckets_for(cell, room - count_bytes), size_t{2}), blocks) * blocks;
    if (buckets > bucket_map::most_buckets) return;
    const size_t bin_room = least(room, constants.bin_bytes) / buckets;
    const size_t capacity = (bin_room - least(bin_room, 2 * sizeof(unsigned))) / (cell.bytes + sizeof(bits16)) /
                            bin_plan::grain * bin_plan::grain;
    const size_t most_rounds = buckets * capacity * constants.bin_percent / 100 / round;
    if (most_rounds == 0 || capacity == 0) return;

    map.divide(cells, buckets);
    launches = static_cast<unsigned>(divided_up(pieces_per_block, constants.dealt_per_block));
    share_among(blocks);
    const size_t rounds = divided_up(pieces_per_block, round), tiles = divided_up(rounds, most_rounds);
    bins = {static_cast<unsigned>(capacity), static_cast<unsigned>(divided_up(rounds, tiles) * round),
            static_cast<unsigned>(tiles), static_cast<unsigned>(tiles * blocks)};
    bins.reciprocal = (bits64{1} << 40) / (capacity / 4) + 1;
    const size_t entries = least(constants.bucket_table_bytes, room - count_bytes) / cell.bytes;
    while (bins.copies < most_copies && size_t{map.cells_each} * 2 * bins.copies <= entries) bins.copies *= 2;
    table_bytes = most(table_bytes, buckets * (capacity * (cell.bytes + sizeof(bits16)) + 2 * sizeof(unsigned)));
  }
};

}  // namespace atomsmith::detail::scatter
