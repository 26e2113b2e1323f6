// Reduces terms that are grouped by row. Each cell is settled once, from sums in a fixed order.
//
// A thread takes a chunk of entries, whatever their rows, so that a few long runs cost no more than many short ones. It
// follows its last run into the next chunk, unless that run fills it. Such a run is cut: each of its chunks leaves a
// subtotal. Two more passes merge those, first within groups of chunks and then between them.
#pragma once

#include "walk.hpp"

namespace atomsmith::detail::scatter {

/// Entries in which those of each row are together.
struct runs_of_entries {
  grouped_keys keys;
  unsigned count;

  /// Whether there is such an entry, and it has the row of a `key` that is not left out.
  ATOMSMITH_DETAIL_FN bool has(unsigned number, bits64 key) const {
    return number < count && keys.is_good(key) && keys.is_same_row(keys.entries[number], key);
  }

  /// Where the run of a `key` ends, if it has come as far as `first`. It looks no further than the `limit`.
  ATOMSMITH_DETAIL_FN unsigned end_of(bits64 key, unsigned first, unsigned limit) const {
    ATOMSMITH_DETAIL_ROLLED
    for (limit = least(limit, count); first < limit;) {
      const unsigned middle = first + (limit - first) / 2;
      if (keys.is_same_row(keys.entries[middle], key)) first = middle + 1;
      else limit = middle;
    }
    return first;
  }
};

template <class Accumulator, int Length, class Terms>
struct reducing_chunks {
  using sum = subtotal<Accumulator, Length>;

  Accumulator accumulator;
  Terms terms;
  unsigned chunk_length;
  /// For each chunk, the key of the subtotals that it leaves. They are null if no run can be cut.
  bits64* cut_keys;
  sum* subtotals;

  ATOMSMITH_DETAIL_FN void operator()(size_t chunk, size_t piece) const {
    const runs_of_entries runs{terms.keys, static_cast<unsigned>(terms.count)};
    const unsigned start = static_cast<unsigned>(chunk) * chunk_length, end = least(start + chunk_length, runs.count);
    const bits64 first_key = runs.keys.entries[start], last_key = runs.keys.entries[end - 1];
    const bool continues = runs.has(start - 1, first_key), goes_on = runs.has(end, last_key);
    const bool is_inside = continues && runs.has(start + chunk_length - 1, first_key);
    const bool is_cut = goes_on && runs.has(end + chunk_length - 1, last_key);
    const unsigned first = continues && !is_inside ? runs.end_of(first_key, start + 1, end) : start;
    const unsigned last = goes_on && !is_cut ? runs.end_of(last_key, end + 1, end + chunk_length) : end;

    sum total;
    total.count = 0;
    if (first != last) scatter::walk(accumulator, total, terms, first, last - first, piece * Length);
    const bool leaves_subtotal = is_inside || is_cut;
    if (leaves_subtotal) subtotals[chunk * (terms.width / Length) + piece] = total;
    else scatter::settle_run(accumulator, total, runs.keys, last_key, terms.width, piece * Length);
    if (piece == 0 && cut_keys != nullptr) cut_keys[chunk] = leaves_subtotal ? last_key : grouped_keys::skipped_entry;
  }
};

/// A thread merges a run's subtotals within its group of chunks, or in the next pass, the results of its groups.
template <class Accumulator, int Length>
struct merging_subtotals {
  using sum = subtotal<Accumulator, Length>;

  Accumulator accumulator;
  runs_of_entries chunks;
  sum* subtotals;
  size_t width;
  /// A power of two.
  unsigned group_length;
  bool is_between_groups;

  ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t piece) const {
    const auto chunk = static_cast<unsigned>(number);
    const bits64 key = chunks.keys.entries[chunk];
    if (!chunks.keys.is_good(key)) return;
    const unsigned next_group = (chunk | (group_length - 1)) + 1;
    const bool starts_run = !chunks.has(chunk - 1, key), leaves_group = chunks.has(next_group, key);
    if (is_between_groups ? !(starts_run && leaves_group) : !starts_run && chunk + group_length != next_group) return;

    const auto at = [&](unsigned other) { return subtotals + other * (width / Length) + piece; };
    const unsigned step = is_between_groups ? group_length : 1, first = is_between_groups ? next_group : chunk + 1;
    const unsigned end = chunks.end_of(key, first, is_between_groups ? chunks.count : next_group);
    constexpr int batch = sizeof(sum) <= 24 ? 8 : sizeof(sum) <= 64 ? 4 : 1;
    sum total = *at(chunk);
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned other = first; other < end; other += batch * step) {
      const auto place = [&](int k) { return other + static_cast<unsigned>(k) * step; };
      array<sum, batch> loaded;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < batch; ++k) loaded[k] = *at(place(k) < end ? place(k) : other);
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < batch; ++k) {
        if (place(k) < end) merge(total, loaded[k]);
      }
    }
    if (is_between_groups || (starts_run && !leaves_group)) {
      scatter::settle_run(accumulator, total, chunks.keys, key, width, piece * Length);
    } else {
      *at(chunk) = total;
    }
  }

 private:
  ATOMSMITH_DETAIL_FN void merge(sum& total, const sum& other) const {
    if (total.count == 0) {
      total = other;
    } else if (other.count != 0) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Length; ++k) accumulator.merge(total.totals[k], other.totals[k]);
      total.count += other.count;
    }
  }
};

template <int Length, class Executor, class Accumulator, class Terms>
void reduce_pieces(Executor& on, const Accumulator& accumulator, const Terms& terms, size_t chunk_length) {
  using sum = subtotal<Accumulator, Length>;
  const size_t chunks = divided_up(terms.count, chunk_length), pieces = terms.width / Length;
  const bool can_cut = terms.count >= 2 * chunk_length;
  bits64* const cut_keys = can_cut ? on.template take<bits64>(chunks) : nullptr;
  // As much as any `Length` needs, since the answer to a `scratch_query` cannot depend on the values' address.
  void* const memory = on.template take<subtotal<Accumulator, 1>>(can_cut ? chunks * terms.width : 0);
  on.each(extent<size_t>{chunks, pieces, chunk_length * Length},
          reducing_chunks<Accumulator, Length, Terms>{accumulator, terms, static_cast<unsigned>(chunk_length), cut_keys,
                                                      static_cast<sum*>(memory)});
  if (!can_cut) return;

  runs_of_entries cut{terms.keys, static_cast<unsigned>(chunks)};
  cut.keys.entries = cut_keys;
  const unsigned group_length = 1U << most((bit_length(chunks - 1) + 1) / 2, 6);
  for (const bool is_between_groups : {false, true}) {
    if (is_between_groups && chunks <= group_length) break;
    on.each(extent<size_t>{chunks, pieces},
            merging_subtotals<Accumulator, Length>{accumulator, cut, static_cast<sum*>(memory), terms.width,
                                                   group_length, is_between_groups});
  }
}

template <class Executor, class Accumulator, class Terms>
void reduce_segments(Executor& on, const Accumulator& accumulator, const Terms& terms) {
  constexpr int length = piece_length<Accumulator, Terms>;
  // Large subtotals are kept few. Small inputs get short chunks, so that more threads share them.
  size_t chunk_length = on.constants.chunk_length * (sizeof(typename Accumulator::total) > 64 ? 2 : 1);
  for (int k = 0; k < 2 && terms.count / chunk_length * divided_up(terms.width, length) < on.constants.fewest_walks;
       ++k) {
    chunk_length /= 2;
  }
  if (terms.count < 2 * on.constants.chunk_length) chunk_length = terms.count;
  if (terms.template has_aligned_pieces<length>()) scatter::reduce_pieces<length>(on, accumulator, terms, chunk_length);
  else scatter::reduce_pieces<1>(on, accumulator, terms, chunk_length);
}

}  // namespace atomsmith::detail::scatter
