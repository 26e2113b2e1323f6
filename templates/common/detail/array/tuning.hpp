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
  /// A `float` in shared memory takes the terms of at most so many rows, lest it stall. A longer input gets more
  /// blocks.
  size_t rows_per_copy = 262'144;
  /// How many keys a block looks at before it chooses.
  static constexpr unsigned samples = 4096;
  /// Fewer terms than this go straight out, and so do fewer than the second if the cells do not fit in shared memory.
  size_t fewest_for_table = 32'768;
  size_t fewest_for_cache = 262'144;

  /// A table in shared memory has as many copies of each cell as fit in these bytes.
  size_t table_bytes = size_t{128} * 1024;
  /// With fewer copies than this, the table is used only if under one key in `crowded_one_in` meets its like in a warp.
  unsigned enough_copies = 8;
  unsigned crowded_one_in = 128;

  /// Below this width, a thread takes whole rows to the table.
  unsigned short_row = 4;

  /// Runs are folded first if fewer of the keys than this differ from the one before them.
  unsigned changes_percent = 33, changes_percent_in_table = 67;
  /// If the sample has `hot_repeats` of one key, all keys with `warm_repeats` get `hot_cells`.
  static constexpr unsigned hot_repeats = 32, warm_repeats = 8;

  /// A combiner is used if one key in `repeated_one_in` is a repeat. For rows of `wide_row` pieces or more, it takes a
  /// hot key or a long run.
  unsigned repeated_one_in = 200;
  unsigned wide_row = 8;
  unsigned combiner_slots = 16'384;
  /// Fewer, which leaves more of the multiprocessor's cache for the reads.
  unsigned slots_if_idempotent = 4096;
  size_t combiner_bytes = size_t{160} * 1024;
  /// Past the hottest keys, a slot saves less than it costs to claim and to flush.
  size_t combiner_bytes_if_skewed = size_t{40} * 1024;

  /// Scattered keys are taken a slice at a time, each filling this much of the cache, if every cache sector gets so
  /// many terms. Each slice reads the whole input, which limits their number. Wide rows gain nothing from them.
  unsigned slice_percent = 48;
  unsigned sector_bytes = 32;
  unsigned terms_per_sector = 2;
  unsigned most_slices = 12;

  /// Rows of at least so many bytes get an accumulator only if they have more than a few terms, unless the average row
  /// has `dense_terms` or more. A few is `few_terms` plus a multiple of that average, which chance alone seldom
  /// exceeds.
  size_t sparse_row_bytes = 32;
  size_t few_terms = 6, few_per_average = 3;
  size_t dense_terms = 12;
  /// The scratch memory that a GPU keeps between calls.
  size_t kept_bytes = size_t{256} * 1024 * 1024;

  /// On a CPU, a thread is started for each so many terms, and a copy of the output is made for each so many terms to a
  /// cell.
  size_t terms_per_thread = 131'072;
  size_t terms_per_copied_cell = 1;
  /// A thread rounds a `float` cell at most so often, which keeps its error under 0.01% of its terms' magnitudes. Every
  /// cell has a wider total if they average `terms_per_total`.
  size_t most_roundings = 1024;
  size_t terms_per_total = 4;
};

}  // namespace atomsmith::detail::scatter
