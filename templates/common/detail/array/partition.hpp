// The method for many keys: one kernel deals the terms to buckets, and the next reduces each bucket in a table.
#pragma once

#include "buckets.hpp"
#include "copied_table.hpp"

namespace atomsmith::detail::scatter {

/// The bins in scratch memory.
template <class Bits>
struct dealt_terms {
  Bits* operands = nullptr;
  /// Within their bucket.
  bits16* cells = nullptr;
  bits16* counts = nullptr;

  /// Four items of a bin, moved in words of up to 16 bytes.
  template <class Item>
  struct ATOMSMITH_DETAIL_MAY_ALIAS quad {
    alignas(sizeof(Item) < 4 ? 4 * sizeof(Item) : 16) array<Item, 4> items;
  };

  template <class Item>
  static ATOMSMITH_DETAIL_FN quad<Item>* quads(Item* items) {
    return static_cast<quad<Item>*>(static_cast<void*>(items));
  }

  /// Four cells in each.
  static ATOMSMITH_DETAIL_FN bits64* words(bits16* items) { return static_cast<bits64*>(static_cast<void*>(items)); }
};

/// One block's bins in shared memory. Every thread must make every call.
template <class Bits>
class dealer {
  using dealt = dealt_terms<Bits>;

 public:
  ATOMSMITH_DETAIL_FN dealer(void* memory, const bucket_map& map, const bin_plan& bins, const dealt& to, unsigned block)
      : map_(map),
        bins_(bins),
        to_(to),
        operands_(static_cast<Bits*>(memory)),
        cells_(static_cast<bits16*>(static_cast<void*>(operands_ + size_t{map.buckets} * bins.capacity))),
        counts_(static_cast<unsigned*>(static_cast<void*>(cells_ + size_t{map.buckets} * bins.capacity))),
        block_(block) {}

  ATOMSMITH_DETAIL_FN void start() const {
    clear_counts(0);
    launch::sync_block();
  }

  /// Takes the terms whose bins have room, and sets their cells to `none`.
  template <class Batch>
  ATOMSMITH_DETAIL_FN void deal(Batch& terms) const {
    array<bucket_map::place, tuning::batch> places;
    array<unsigned, tuning::batch> ranks;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) {
      places[k] = map_.place_of(terms.cells[k]);
      ranks[k] = terms.cells[k] == Batch::none
                     ? bins_.capacity
                     : count_up(counts(tile_) + places[k].bucket, 1, scope::block, space::shared);
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < tuning::batch; ++k) {
      if (ranks[k] >= bins_.capacity) continue;
      const unsigned slot = places[k].bucket * bins_.capacity + ranks[k];
      operands_[slot] = terms.operands[k][0];
      cells_[slot] = static_cast<bits16>(places[k].cell);
      terms.cells[k] = Batch::none;
    }
  }

  ATOMSMITH_DETAIL_FN void end_tile() {
    launch::sync_block();
    for (unsigned bucket = launch::thread(); bucket < map_.buckets; bucket += launch::threads()) {
      to_.counts[bins_.bin_of(bucket, block_, tile_)] =
          static_cast<bits16>(least(counts(tile_)[bucket], bins_.capacity));
    }
    constexpr int depth = sizeof(Bits) <= 4 ? 3 : 2;
    const unsigned quads_each = bins_.capacity / 4, quads = map_.buckets * quads_each;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned start = launch::thread(); start < quads; start += depth * launch::threads()) {
      array<typename dealt::template quad<Bits>, depth> operands;
      array<bits64, depth> cells;
      array<unsigned, depth> places;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < depth; ++k) {
        const unsigned wanted = start + static_cast<unsigned>(k) * launch::threads(), quad = least(wanted, quads - 1);
        const unsigned bucket = bins_.bin_at(quad), column = quad - bucket * quads_each;
        operands[k] = dealt::quads(operands_)[quad];
        cells[k] = detail::read(dealt::words(cells_) + quad);
        const bool is_used = wanted < quads && column * 4 / bin_plan::grain * bin_plan::grain < counts(tile_)[bucket];
        places[k] = is_used ? bins_.bin_of(bucket, block_, tile_) * quads_each + column : ~0U;
      }
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < depth; ++k) {
        if (places[k] == ~0U) continue;
        dealt::quads(to_.operands)[places[k]] = operands[k];
        detail::write(dealt::words(to_.cells) + places[k], cells[k]);
      }
    }
    clear_counts(++tile_);
    launch::sync_block();
  }

  ATOMSMITH_DETAIL_FN void finish() const { leave_empty(map_, bins_, to_, block_, tile_); }

  /// For a block's tiles from the `first` on.
  static ATOMSMITH_DETAIL_FN void leave_empty(const bucket_map& map, const bin_plan& bins, const dealt& to,
                                              unsigned block, unsigned first) {
    const unsigned left = bins.tiles_per_block - first;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned item = launch::thread(); item < left * map.buckets; item += launch::threads()) {
      to.counts[bins.bin_of(item / left, block, first + item % left)] = 0;
    }
  }

 private:
  /// Tiles take turns with two sets of counts, which saves a barrier.
  ATOMSMITH_DETAIL_FN unsigned* counts(unsigned tile) const { return counts_ + (tile % 2 != 0 ? map_.buckets : 0); }

  ATOMSMITH_DETAIL_FN void clear_counts(unsigned tile) const {
    for (unsigned bucket = launch::thread(); bucket < map_.buckets; bucket += launch::threads())
      counts(tile)[bucket] = 0;
  }

  const bucket_map& map_;
  const bin_plan& bins_;
  const dealt& to_;
  Bits* operands_;
  bits16* cells_;
  unsigned* counts_;
  unsigned block_, tile_ = 0;
};

/// Its shared memory has a flag, a bucket's counts, and the table.
template <class Op, class T, class File>
struct bucket_kernel {
  using bits = typename typed_operation<Op, T>::bits;
  using dealt = dealt_terms<bits>;
  using table_type = copied_table<Op, T>;

  shared_output<Op, T> out;
  bucket_map map;
  bin_plan bins;
  dealt from;

  ATOMSMITH_DETAIL_FN size_t table_offset() const { return divided_up(bins.tiles + 2, 8) * 16; }
  ATOMSMITH_DETAIL_FN size_t shared_bytes() const {
    return table_offset() + sizeof(bits) * map.cells_each * bins.copies;
  }

  ATOMSMITH_DETAIL_FN void operator()(unsigned block, unsigned blocks, void* shared) const {
    auto* const last_used = static_cast<unsigned*>(shared);
    auto* const counts = static_cast<bits16*>(static_cast<void*>(last_used + 1));
    const table_type totals(static_cast<bits8*>(shared) + table_offset(), map.cells_each, bins.copies);
    if (launch::thread() == 0) *last_used = ~0U;
    launch::sync_block();
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned bucket = block; bucket < map.buckets; bucket += blocks) {
      for (unsigned tile = launch::thread(); tile < bins.tiles; tile += launch::threads()) {
        counts[tile] = from.counts[bucket * bins.tiles + tile];
        if (counts[tile] != 0) ::atomsmith::store(last_used, bucket, order::relaxed, scope::block, space::shared);
      }
      launch::sync_block();
      const bool is_used = *last_used == bucket;
      if (is_used) totals.clear();
      launch::sync_block();
      if (!is_used) continue;
      reduce(totals, bucket, counts);
      launch::sync_block();
      totals.drain(out, [&](unsigned cell) { return map.cell_at({bucket, cell}); });
    }
  }

 private:
  struct loaded_quad {
    typename dealt::template quad<bits> operands;
    /// Unpacking them would wait for the load.
    bits64 cells;
    /// It may be more than four, or negative.
    int count;
  };

  ATOMSMITH_DETAIL_FN void reduce(const table_type& totals, unsigned bucket, const bits16* counts) const {
    constexpr int depth = sizeof(bits) <= 4 ? 4 : 2;
    const unsigned quads_each = bins.capacity / 4, quads = bins.tiles * quads_each;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned start = 0; start < quads; start += depth * launch::threads()) {
      array<loaded_quad, depth> loaded{};
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < depth; ++k) {
        const unsigned quad = start + static_cast<unsigned>(k) * launch::threads() + launch::thread();
        const unsigned tile = least(bins.bin_at(quad), bins.tiles - 1);
        loaded[k].count = counts[tile] - static_cast<int>(4 * (quad - tile * quads_each));
        if (loaded[k].count <= 0) continue;
        loaded[k].operands = dealt::quads(from.operands)[bucket * quads + quad];
        loaded[k].cells = detail::read(dealt::words(from.cells) + (bucket * quads + quad));
      }
      scatter::each_of<false>(loaded, [&](const loaded_quad& next, int) ATOMSMITH_DETAIL_INLINED {
        if (!this_warp<backend>::any_of_all(next.count > 0)) return;
        array<unsigned, 4> cells;
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < 4; ++k)
          cells[k] = k < next.count ? detail::bit_cast<array<bits16, 4>>(next.cells)[k] : table_type::no_cell;
        totals.template fold<true>(cells, next.operands.items);
      });
    }
  }
};

}  // namespace atomsmith::detail::scatter
