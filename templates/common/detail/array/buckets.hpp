// Divides an output into buckets, each of which fits a table in shared memory.
#pragma once

#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// Lines of neighbouring cells go to the buckets in turn, so that a busy part of the output is shared among them. Each
/// turn starts at another bucket, lest keys with a stride all get the same one.
struct bucket_map {
  static constexpr unsigned line = 32;
  /// The division by multiplying is exact up to here.
  static constexpr size_t most_buckets = 1024, most_cells_each = 65'536 - line;

  struct place {
    unsigned bucket, cell;
  };

  /// Zero, or else at least two.
  unsigned buckets = 0;
  unsigned reciprocal = 0, cells_each = 0;

  ATOMSMITH_DETAIL_HOST_FN void divide(size_t cells, size_t count) {
    buckets = static_cast<unsigned>(count);
    reciprocal = ~0U / buckets + 1;
    cells_each = static_cast<unsigned>(divided_up(divided_up(cells, line), buckets) * line);
  }

  ATOMSMITH_DETAIL_FN place place_of(unsigned cell) const {
    const unsigned turn = upper_product(cell / line, reciprocal),
                   bucket = cell / line - turn * buckets + start_of(turn);
    return {least(bucket, bucket - buckets), turn * line + cell % line};
  }

  ATOMSMITH_DETAIL_FN size_t cell_at(place where) const {
    const unsigned turn = where.cell / line, step = where.bucket + buckets - start_of(turn);
    return (turn * buckets + (step < buckets ? step : step - buckets)) * line + where.cell % line;
  }

 private:
  static ATOMSMITH_DETAIL_FN unsigned upper_product(unsigned one, unsigned other) {
    return static_cast<unsigned>(bits64{one} * other >> 32);
  }
  ATOMSMITH_DETAIL_FN unsigned start_of(unsigned turn) const { return upper_product(turn * 0x9E37'79B1U, buckets); }
};

/// How terms are dealt to buckets. A block fills a bin for each in shared memory, and writes all of them out after each
/// tile of its terms. In scratch memory, the bins lie by bucket and then by tile.
struct bin_plan {
  /// Bins are written in so many terms at a time. Memory must read a sector of which only a part is written.
  static constexpr unsigned grain = 16;

  /// The terms in a bin, which is a multiple of the `grain`, or zero for no bins.
  unsigned capacity = 0;
  unsigned tile_terms = 0, tiles_per_block = 0, tiles = 0;
  /// Of each cell in a bucket's table.
  unsigned copies = 1;
  /// Of the quads in a bin, times 2^40.
  bits64 reciprocal = 0;

  /// Which of some bins in a row has a `quad`. It is exact for these few, and quicker than a division.
  ATOMSMITH_DETAIL_FN unsigned bin_at(unsigned quad) const { return static_cast<unsigned>(quad * reciprocal >> 40); }

  ATOMSMITH_DETAIL_FN unsigned bin_of(unsigned bucket, unsigned block, unsigned tile) const {
    return bucket * tiles + block * tiles_per_block + tile;
  }
};

}  // namespace atomsmith::detail::scatter
