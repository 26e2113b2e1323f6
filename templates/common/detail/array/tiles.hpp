// A block's work on a tile of grouped entries.
//
// It first finds each entry's values, once for all columns. Then each group of threads takes a chunk of the entries,
// whatever their rows, so that a few long runs cost no more than many short ones. A run belongs to the chunk in which
// it starts, and gets the heads of the later ones. What crosses an edge of the tile is left for segments.hpp.
#pragma once

#include "subtotals.hpp"

namespace atomsmith::detail::scatter {

struct tile_shape {
  /// A block's entries, the most chunks that it makes of them, and its pieces of each row.
  unsigned entries, chunks, pieces;
  /// Rows that have more pieces take several blocks.
  unsigned blocks_in_row;
};

template <class Accumulator, int Length, class Terms>
struct reducing_tiles {
  using sum = subtotal<Accumulator, Length>;
  using weight = typename Terms::weight;

  Accumulator accumulator;
  Terms terms;
  tile_shape shape;
  /// For each edge of each tile, the key of the run that crosses it and that run's subtotals.
  bits64* edge_keys;
  sum* edges;
  /// For each chunk and column, the memory of two totals.
  bits8* asides;

  ATOMSMITH_DETAIL_FN size_t shared_bytes() const {
    return heads_offset() + (shape.chunks > 1 ? sizeof(sum) * shape.chunks * shape.pieces : 0);
  }

  /// A block may have any number of threads. `sync` is its barrier.
  template <class Sync>
  ATOMSMITH_DETAIL_FN void operator()(unsigned block, crew present, void* shared, Sync sync) const {
    const unsigned pieces_at_once = least(shape.pieces, present.size);
    const unsigned chunks = least(present.size / pieces_at_once, shape.chunks);
    const unsigned number = block / shape.blocks_in_row, start = number * shape.entries;
    auto* const keys = static_cast<bits64*>(shared);
    const tile own{number,
                   least(shape.entries, static_cast<unsigned>(terms.count) - start),
                   bit_length((shape.entries - 1) / chunks),
                   keys,
                   keys + slot_count(),
                   static_cast<weight*>(static_cast<void*>(keys + 2 * slot_count())),
                   static_cast<sum*>(static_cast<void*>(static_cast<bits8*>(shared) + heads_offset()))};
    look_up(own, start, present, block % shape.blocks_in_row == 0);
    sync();

    const size_t first_piece = size_t{block % shape.blocks_in_row} * shape.pieces;
    const size_t end_piece = least(first_piece + shape.pieces, terms.width / Length);
    const unsigned chunk = present.rank / pieces_at_once;
    ATOMSMITH_DETAIL_ROLLED
    for (size_t base = first_piece; base < end_piece; base += pieces_at_once) {
      const size_t piece = base + present.rank % pieces_at_once;
      const bool has_work = piece < end_piece && chunk << own.chunk_bits < own.count;
      walker mine{*this, own, chunk, piece, own.heads + present.rank};
      if (has_work) mine.walk();
      // With several chunks, this loop has only one turn.
      if (chunks > 1) sync();
      if (has_work) mine.finish(pieces_at_once);
    }
  }

 private:
  /// A place is the first item of an entry's values, and this flag.
  static constexpr bits64 starts_run = bits64{1} << 63, no_item = bits64{0x7FFF'FFFF} << 32;

  static ATOMSMITH_DETAIL_FN bool has_item(bits64 place) { return (place & no_item) != no_item; }

  /// What is in shared memory.
  struct tile {
    unsigned number, count;
    int chunk_bits;
    bits64 *keys, *places;
    weight* weights;
    sum* heads;

    /// A gap after each chunk puts their entries in different banks.
    ATOMSMITH_DETAIL_FN unsigned slot_of(unsigned entry) const { return entry + (entry >> chunk_bits); }
  };

  ATOMSMITH_DETAIL_FN size_t slot_count() const { return shape.entries + shape.chunks + 1; }
  ATOMSMITH_DETAIL_FN size_t heads_offset() const {
    constexpr size_t alignment = most(alignof(sum), sizeof(bits64));
    return divided_up(slot_count() * (2 * sizeof(bits64) + (weight::is_used ? sizeof(weight) : 0)), alignment) *
           alignment;
  }

  /// It pads the last batch with terms that are left out, and notes the key that follows the tile.
  ATOMSMITH_DETAIL_FN void look_up(const tile& own, unsigned start, crew present, bool notes_edges) const {
    const grouped_keys& all = terms.keys;
    const auto key_at = [&](unsigned entry) {
      return entry < terms.count ? all.entries[entry] : grouped_keys::skipped_entry;
    };
    const auto continues = [&](bits64 before, bits64 key) { return all.is_good(key) && all.is_same_row(before, key); };
    const unsigned padded = (own.count + tuning::batch - 1) / tuning::batch * tuning::batch;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned first = present.rank; first < padded; first += tuning::batch * present.size) {
      const auto entry = [&](int k) { return least(first + static_cast<unsigned>(k) * present.size, padded - 1); };
      array<bits64, tuning::batch> keys, before;
      array<typename Terms::origin, tuning::batch> origins;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        keys[k] = key_at(start + entry(k));
        before[k] = key_at(start + entry(k) - 1);
      }
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) origins[k] = terms.origin_of(all.position_of(keys[k]));
      bool has_bad_index = false;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        if (first + static_cast<unsigned>(k) * present.size >= padded) continue;
        const bool is_wanted = all.is_good(keys[k]) && origins[k].has_source;
        has_bad_index |= !is_wanted && !all.is_skipped(keys[k]);
        const unsigned slot = own.slot_of(entry(k));
        own.keys[slot] = keys[k];
        own.places[slot] =
            (is_wanted ? bits64{origins[k].item} : no_item) | (continues(before[k], keys[k]) ? 0 : starts_run);
        if constexpr (weight::is_used) own.weights[slot] = origins[k].factor;
      }
      if (has_bad_index) scatter::report_bad_index(all.alarm);
    }
    if (present.rank != 0) return;
    const bits64 first_key = key_at(start), next_key = key_at(start + own.count);
    const bool goes_on = continues(key_at(start + own.count - 1), next_key);
    own.keys[slot_count() - 1] = goes_on ? next_key : grouped_keys::skipped_entry;
    if (edge_keys == nullptr || !notes_edges) return;
    edge_keys[2 * size_t{own.number}] =
        continues(key_at(start - 1), first_key) ? first_key : grouped_keys::skipped_entry;
    edge_keys[2 * size_t{own.number} + 1] = own.keys[slot_count() - 1];
  }

  /// One thread's work on a chunk.
  struct walker {
    const reducing_tiles& all;
    const tile& own;
    unsigned chunk;
    size_t piece;
    sum* head;
    sum total{};
    /// Where the present run goes, if it began before this chunk.
    sum* destination = nullptr;
    unsigned last_slot = 0;

    ATOMSMITH_DETAIL_FN void walk() {
      const unsigned entry = chunk << own.chunk_bits, first = own.slot_of(entry);
      const unsigned end = first + least(own.count - entry, 1U << own.chunk_bits);
      if ((own.places[first] & starts_run) == 0) destination = chunk == 0 ? edge(0) : head;
      use_asides(0);
      struct step {
        bits64 place;
        typename Terms::template packed<Length> values;
      };
      ATOMSMITH_DETAIL_ROLLED
      for (unsigned slot = first; slot < end; slot += tuning::batch) {
        array<step, tuning::batch> steps{};
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < tuning::batch; ++k) {
          const bits64 place = own.places[slot + static_cast<unsigned>(k)];
          const typename Terms::origin from{static_cast<size_t>(place & ~starts_run), {}, true};
          steps[k].place = place;
          if (has_item(place))
            steps[k].values = all.terms.template fetch<Length, how_to_walk<Length>>(from, piece * Length);
        }
        scatter::each_of<!Accumulator::is_short>(steps, [&](const step& next, int k) ATOMSMITH_DETAIL_INLINED {
          const unsigned here = slot + static_cast<unsigned>(k);
          if ((next.place & starts_run) != 0 && here != first) end_run(here - 1);
          if (!has_item(next.place)) return;
          weight factor{};
          if constexpr (weight::is_used) factor = own.weights[here];
          total.add(all.accumulator, all.terms.template operands_for<Accumulator, Length>(next.values, factor));
        });
      }
      last_slot = end - 1;
      if (destination != nullptr && chunk != 0) *destination = total;
    }

    /// Completes the last run, unless an earlier chunk does.
    ATOMSMITH_DETAIL_FN void finish(unsigned heads_in_chunk) {
      const grouped_keys& keys = all.terms.keys;
      const bits64 key = own.keys[last_slot];
      if ((destination != nullptr && chunk != 0) || !keys.is_good(key)) return;
      ATOMSMITH_DETAIL_ROLLED
      for (unsigned entry = (chunk + 1) << own.chunk_bits;
           entry < own.count && keys.is_same_row(own.keys[own.slot_of(entry)], key); entry += 1U << own.chunk_bits) {
        total.merge(all.accumulator, *(head += heads_in_chunk));
      }
      if (keys.is_same_row(own.keys[all.slot_count() - 1], key)) {
        if (destination != nullptr) edge(1)->count = 0;
        else destination = edge(1);
      }
      end_run(last_slot);
    }

   private:
    ATOMSMITH_DETAIL_FN sum* edge(unsigned side) const {
      return all.edges + ((2 * size_t{own.number} + side) * (all.terms.width / Length) + piece);
    }

    ATOMSMITH_DETAIL_FN void use_asides(unsigned turn) {
      const size_t first =
          ((size_t{own.number} * all.shape.chunks + chunk) * 2 + turn) * all.terms.width + piece * Length;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Length; ++k) {
        all.accumulator.assign(total.totals[k],
                               all.asides + (first + static_cast<size_t>(k)) * Accumulator::aside_bytes);
      }
    }

    ATOMSMITH_DETAIL_FN void end_run(unsigned slot) {
      if (destination == nullptr) {
        return total.settle(all.accumulator,
                            all.terms.keys.row_of_good(own.keys[slot]) * all.terms.width + piece * Length);
      }
      *destination = total;
      destination = nullptr;
      total.count = 0;
      use_asides(1);
    }
  };
};

}  // namespace atomsmith::detail::scatter
