// Reduces terms that are grouped by row. Each cell is settled once, from sums in a fixed order.
//
// Blocks take tiles of the entries. Later passes merge the subtotals at the tiles' edges, within ever larger groups.
#pragma once

#include "tiles.hpp"

namespace atomsmith::detail::scatter {

/// A thread merges what a run has within a group of edges, and leaves the result at the first of those. The pass before
/// had groups of a `stride`.
template <class Accumulator, int Length, class File = this_file>
struct merging_edges {
  using sum = subtotal<Accumulator, Length>;

  Accumulator accumulator;
  /// Those of each run are together.
  grouped_keys keys;
  sum* edges;
  size_t width;
  /// The last two are powers of two.
  unsigned count, stride, group_length;

  ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t piece) const {
    const auto edge = static_cast<unsigned>(number);
    const bits64 key = keys.entries[edge];
    // With no branch, the loads of several calls overlap.
    const auto is_of_run = [&](unsigned other) {
      return keys.is_same_row(keys.entries[least(other, count - 1)], key) && other < count;
    };
    const unsigned next = (edge | (stride - 1)) + 1, next_group = (edge | (group_length - 1)) + 1;
    const bool starts_run = !is_of_run(edge - 1), is_unsettled = is_of_run(next), leaves_group = is_of_run(next_group);
    if (!keys.is_good(key) || (starts_run ? !is_unsettled : edge + group_length != next_group)) return;

    const auto at = [&](unsigned other) { return edges + other * (width / Length) + piece; };
    constexpr int batch = !Accumulator::is_short ? 1 : 4;
    sum total = *at(edge);
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned first = next, end = next_group; first < end; first += batch * stride) {
      const auto other = [&](int k) { return first + static_cast<unsigned>(k) * stride; };
      array<bool, batch> is_wanted;
      array<sum, batch> loaded;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < batch; ++k) is_wanted[k] = is_of_run(other(k)) && other(k) < next_group;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < batch; ++k) loaded[k] = *at(is_wanted[k] ? other(k) : edge);
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < batch; ++k) {
        if (is_wanted[k]) total.merge(accumulator, loaded[k]);
        else end = first;
      }
    }
    if (starts_run && !leaves_group) total.settle(accumulator, keys.row_of_good(key) * width + piece * Length);
    else *at(edge) = total;
  }
};

/// It does not depend on the rows' alignment, and so neither do the sums.
template <class Accumulator, int Length>
tile_shape shape_of_tiles(const tuning& constants, unsigned threads, size_t count, size_t width) {
  const size_t all_pieces = width % Length == 0 ? width / Length : width;
  const size_t blocks_in_row = divided_up(all_pieces, tuning::small_block_threads);
  const size_t pieces = divided_up(all_pieces, blocks_in_row);
  const size_t heads = least(size_t{threads}, constants.head_bytes / sizeof(subtotal<Accumulator, Length>));
  size_t shortest = tuning::batch;
  while (shortest < divided_up(2 * Accumulator::aside_bytes, constants.aside_bytes_per_value)) shortest *= 2;
  const size_t chunks = most(least(heads / pieces, constants.longest_tile / shortest), size_t{1});
  // Small inputs get short chunks, so that more blocks share them.
  size_t length = most(constants.longest_chunk, shortest);
  while (length > shortest &&
         (chunks * length > constants.longest_tile ||
          (threads > 1 && length > 8 && count / (chunks * length) * blocks_in_row < constants.fewest_tiles))) {
    length /= 2;
  }
  return {static_cast<unsigned>(chunks * length), static_cast<unsigned>(chunks), static_cast<unsigned>(pieces),
          static_cast<unsigned>(blocks_in_row)};
}

template <int Length, class Executor, class Accumulator, class Terms>
void reduce_pieces(Executor& on, const Accumulator& accumulator, const Terms& terms, tile_shape shape) {
  using sum = subtotal<Accumulator, Length>;
  const size_t tiles = divided_up(terms.count, shape.entries), count = 2 * tiles;
  // As much as any `Length` needs, since the answer to a `scratch_query` cannot depend on the values' address.
  static_assert(sizeof(sum) <= Length * sizeof(subtotal<Accumulator, 1>));
  void* const edges = on.template take<subtotal<Accumulator, 1>>(tiles > 1 ? count * terms.width : 0);
  bits64* const edge_keys = tiles > 1 ? on.template take<bits64>(count) : nullptr;
  const size_t asides = divided_up(terms.count, shape.entries / shape.chunks) * 2 * terms.width;
  const reducing_tiles<Accumulator, Length, Terms> first_pass{
      accumulator,
      terms,
      shape,
      edge_keys,
      static_cast<sum*>(edges),
      on.template take<bits8>(asides * Accumulator::aside_bytes)};
  on.each_block(tiles * shape.blocks_in_row, size_t{shape.entries} * shape.pieces * Length, first_pass);
  if (tiles == 1) return;

  grouped_keys keys = terms.keys;
  keys.entries = edge_keys;
  // Merges that cannot overlap get smaller groups.
  const int bits = bit_length(count - 1), most_bits = on.constants.merged_bits - (Accumulator::is_short ? 0 : 2);
  const int passes = (bits + most_bits - 1) / most_bits;
  for (int pass = 0; pass < passes; ++pass) {
    on.each(extent<size_t>{count, terms.width / Length},
            merging_edges<Accumulator, Length>{accumulator, keys, static_cast<sum*>(edges), terms.width,
                                               static_cast<unsigned>(count), 1U << pass * bits / passes,
                                               1U << (pass + 1) * bits / passes});
  }
}

template <class Executor, class Accumulator, class Terms>
void reduce_segments(Executor& on, const Accumulator& accumulator, const Terms& terms) {
  constexpr int length = piece_length<Accumulator, Terms>;
  tile_shape shape =
      shape_of_tiles<Accumulator, length>(on.constants, Executor::block_threads, terms.count, terms.width);
  if (terms.template has_aligned_pieces<length>()) return scatter::reduce_pieces<length>(on, accumulator, terms, shape);
  shape.blocks_in_row = static_cast<unsigned>(divided_up(terms.width, shape.pieces));
  scatter::reduce_pieces<1>(on, accumulator, terms, shape);
}

}  // namespace atomsmith::detail::scatter
