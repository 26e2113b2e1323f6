// The constants by which `scatter_reduce` chooses its method. They were tuned on an H100, and change only its speed
// and how its sums round.
#pragma once

#include "../base/meta.hpp"

namespace atomsmith::detail::scatter {

struct tuning {
  // On a GPU, one block runs on each multiprocessor, and each of its threads loads a batch of terms at a time.
  static constexpr unsigned block_threads = 1024;
  static constexpr int batch = 4;
  /// For the simple passes around that. More blocks than can run at once even out their work.
  static constexpr unsigned small_block_threads = 256, small_blocks_per_processor = 32;
  /// For a pass that mostly has nothing to do.
  static constexpr unsigned gated_blocks_per_processor = 8;
  /// A `float` in shared memory takes the terms of at most so many rows, lest it stall. A longer input gets more
  /// blocks.
  size_t rows_per_copy = 262'144;
  /// So that 32 bits count them, even for several slices.
  static constexpr size_t most_pieces_per_block = size_t{1} << 29;
  /// How many keys a block looks at before it chooses.
  static constexpr unsigned samples = 4096;
  /// Fewer terms than this go straight out, and so do fewer than the second if the cells do not fit in shared memory.
  size_t fewest_for_table = 32'768;
  size_t fewest_for_cache = 262'144;

  /// A table in shared memory has as many copies of each cell as fit in the first of these. With one for each bank, it
  /// stops at the second.
  size_t table_bytes = size_t{128} * 1024, small_table_bytes = size_t{32} * 1024;
  /// With fewer copies than this, the table is used only if under one key in `crowded_one_in` meets its like in a warp.
  unsigned enough_copies = 8;
  unsigned crowded_one_in = 128;

  /// Below this width, a thread takes whole rows to the table.
  unsigned short_row = 4;

  /// Runs are folded first if fewer of the keys than this differ from the one before them.
  unsigned changes_percent = 33, changes_percent_in_table = 67;
  /// If the sample has `hot_repeats` of one key, all keys with `warm_repeats` get `hot_cells`.
  static constexpr unsigned hot_repeats = 32, warm_repeats = 8;

  /// A combiner is used if one key in `repeated_one_in` is a repeat, or more for longer rows. For rows of `wide_row`
  /// pieces or more, it takes a hot key or a long run.
  unsigned repeated_one_in = 200;
  unsigned wide_row = 8;
  unsigned combiner_slots = 16'384;
  /// Fewer, which leaves more of the multiprocessor's cache for the reads.
  unsigned slots_if_idempotent = 4096;
  size_t combiner_bytes = size_t{160} * 1024;
  /// Past the hottest keys, a slot saves less than it costs to claim and to flush.
  size_t combiner_bytes_if_skewed = size_t{20} * 1024;

  /// Up to so many blocks read the same terms, unless one key in `crowded_one_in_slices` meets its like in a warp.
  unsigned most_slices = 3;
  unsigned crowded_one_in_slices = 256;

  /// A partition needs enough terms for each block and each cell, and is left to the combiner if one key in
  /// `repeated_one_in_buckets` is a repeat.
  size_t fewest_dealt_per_block = 16'384, cells_per_dealt_term = 2;
  unsigned repeated_one_in_buckets = 16;
  /// A block's terms in one launch.
  size_t dealt_per_block = 131'072;
  /// The shared memory for bins, which leaves some of the cache, and how full a tile makes them on average.
  size_t bin_bytes = size_t{186} * 1024, bin_percent = 88;
  size_t bucket_table_bytes = size_t{128} * 1024;

  /// Rows in runs are walked along, so many at a time. Runs that are so long that the sample has fewer changes, or that
  /// has one key in `echoed_one_in` of its groups, would queue for their cells.
  unsigned walked_rows = 32, walked_short_rows = 8;
  unsigned fewest_changes = 2, echoed_one_in = 4;

  /// Terms that need totals are grouped if those would take more than `small_scratch_bytes`, and more than
  /// `dense_bytes_per_value` for the columns of a term up to `wide_row`. Shorter rows must also outnumber the terms.
  size_t small_scratch_bytes = size_t{256} * 1024, dense_bytes_per_value = 16;
  /// The most bits of the row that a pass of a GPU's sort takes.
  static constexpr int sort_bits = 9;
  /// A thread takes so many grouped entries, or fewer if its block would have more than the `longest_tile`, or if there
  /// would not be `fewest_tiles`. Chunks are few enough for their heads, and long enough for what an exact sum puts
  /// aside.
  static constexpr size_t most_tile_entries = 2048;
  size_t longest_chunk = 64, longest_tile = 1024, fewest_tiles = 1024;
  size_t head_bytes = size_t{20} * 1024, aside_bytes_per_value = 32;
  /// A thread merges up to two to the power of this many subtotals.
  int merged_bits = 7;
  /// How many values place the window of an exact sum, and how many terms cost as much as rounding one.
  size_t window_samples = 1024;
  static constexpr size_t work_of_rounding = 16;
  /// The most for the totals of an exact sum's outliers, unless the output is huge.
  size_t outlier_bytes = size_t{128} * 1024 * 1024;
  /// The scratch memory that a GPU keeps between calls.
  size_t kept_bytes = size_t{2048} * 1024 * 1024;

  /// On a CPU, a thread is used for each so many terms. Each has a copy of the output if that fits in `copy_bytes`,
  /// or all of them in the second, which is what glibc reuses. Otherwise it deals up to so many terms in a round.
  size_t terms_per_thread = 16'384;
  size_t copy_bytes = size_t{2} * 1024 * 1024, bytes_of_all_copies = size_t{30} * 1024 * 1024;
  size_t dealt_per_thread = 49'152;
  /// A thread rounds a `float` cell at most so often, which keeps its error under 0.01% of its terms' magnitudes. Every
  /// cell has a wider total if they average `terms_per_total`.
  size_t most_roundings = 1024;
  size_t terms_per_total = 8;
  /// Rows of so many cells are grouped, unless they are too few to share out, or each row of each thread's copy would
  /// get `terms_per_long_copy`.
  size_t long_row = 16, fewest_long_rows = 1024, terms_per_long_copy = 4;

  /// Across ranks, an array travels in rounds of up to `message_bytes`. Terms travel in batches of `batch_bytes`, or of
  /// one part in `totals_per_batch` of the totals that several batches would need. Engines count bytes in an `int`.
  size_t message_bytes = size_t{256} * 1024 * 1024, batch_bytes = size_t{16} * 1024 * 1024, totals_per_batch = 4;
  static constexpr size_t most_message_bytes = size_t{1} << 30;
};

}  // namespace atomsmith::detail::scatter
