// Reduces terms that are grouped by row. Each cell is settled once, from sums in a fixed order.
//
// A thread takes a chunk of entries, whatever their rows, so that a few long runs cost no more than many short ones. It
// follows its last run into the next chunk, unless that run fills it. Such a run is cut: each of its chunks leaves a
// subtotal, and the subtotals are the entries of the next level.
#pragma once

#include "walk.hpp"

namespace atomsmith::detail::scatter {

/// What a walk reads above the first level: a subtotal for each chunk and piece.
template <class Accumulator, int Length>
struct subtotal_source {
  using sum = subtotal<Accumulator, Length>;
  using loaded = sum;
  static constexpr int length = Length, batch = sizeof(sum) <= 64 ? tuning::batch : 1;

  grouped_keys chunks;
  const sum* subtotals;
  size_t columns, pieces;

  ATOMSMITH_DETAIL_FN const grouped_keys& keys() const { return chunks; }
  ATOMSMITH_DETAIL_FN size_t width() const { return columns; }
  static ATOMSMITH_DETAIL_FN bool admits(size_t) { return true; }

  ATOMSMITH_DETAIL_FN void load(sum& into, size_t chunk, piece<Length> own) const {
    into = subtotals[chunk * pieces + own.first / Length];
  }

  static ATOMSMITH_DETAIL_FN void add(const Accumulator& accumulator, sum& to, const sum& other) {
    if (to.count == 0) {
      to = other;
    } else if (other.count != 0) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Length; ++k) accumulator.merge(to.totals[k], other.totals[k]);
      to.count += other.count;
    }
  }
};

template <class Accumulator, class Source>
struct reducing_chunks {
  using sum = typename Source::sum;

  Accumulator accumulator;
  Source source;
  size_t count, chunk_length, pieces;
  /// For the next level. They are null if no run can be cut.
  bits64* cut_entries;
  sum* subtotals;

  ATOMSMITH_DETAIL_FN void operator()(size_t chunk, size_t piece_number) const {
    const size_t first = chunk * chunk_length, end = least(first + chunk_length, count);
    const size_t before = row_at(first - 1), last = row_at(end - 1);
    const bool is_inside = before != nowhere && before == last && end - first == chunk_length;
    const bool goes_on = last != nowhere && row_at(end) == last;
    const bool is_cut = goes_on && row_at(end + chunk_length - 1) == last;
    const size_t limit = goes_on && !is_cut ? least(end + chunk_length, count) : end;

    const piece<Source::length> columns{source.width(), piece_number * Source::length};
    sum total{};
    const size_t row =
        scatter::walk(accumulator, source, {first, end, limit, is_inside ? nowhere : before, last}, columns, total);
    const bool leaves_subtotal = is_inside || is_cut;
    if (!leaves_subtotal || row != last) scatter::settle_run(accumulator, total, row, columns);
    if (leaves_subtotal) subtotals[chunk * pieces + piece_number] = total;
    if (piece_number == 0 && cut_entries != nullptr) {
      cut_entries[chunk] = leaves_subtotal ? source.keys().key_for({last, chunk}) : grouped_keys::skipped_entry;
    }
  }

 private:
  ATOMSMITH_DETAIL_FN size_t row_at(size_t number) const {
    return number < count ? scatter::row_if_good(source.keys(), scatter::key_at(source.keys(), number)) : nowhere;
  }
};

template <class Executor, class Accumulator, class Source>
void reduce_level(Executor& on, const Accumulator& accumulator, const Source& source, size_t count, size_t width) {
  using sum = typename Source::sum;
  using next_source = subtotal_source<Accumulator, Source::length>;
  constexpr bool is_first = !is_same<Source, next_source>;
  const size_t pieces = divided_up(width, Source::length);
  // Large subtotals are kept few. Small inputs get short chunks, so that more threads share them.
  size_t chunk_length = on.constants.chunk_length * (sizeof(sum) > 64 ? 2 : 1);
  for (int k = 0; k < 2 && is_first && count / chunk_length * pieces < on.constants.fewest_walks; ++k)
    chunk_length /= 2;
  if (count < 2 * on.constants.chunk_length) chunk_length = count;

  const size_t chunks = divided_up(count, chunk_length);
  const bool can_cut = count >= 2 * chunk_length;
  reducing_chunks<Accumulator, Source> level{accumulator, source, count, chunk_length, pieces, nullptr, nullptr};
  if (can_cut) {
    level.cut_entries = on.template take<bits64>(chunks);
    level.subtotals = on.template take<sum>(chunks * pieces);
  }
  on.each(extent<size_t>{chunks, pieces, chunk_length * Source::length}, level);
  if (!can_cut) return;
  grouped_keys cut = source.keys();
  cut.entries = level.cut_entries;
  scatter::reduce_level(on, accumulator, next_source{cut, level.subtotals, width, pieces}, chunks, width);
}

template <class Executor, class Accumulator, class Terms>
void reduce_segments(Executor& on, const Accumulator& accumulator, const Terms& terms) {
  scatter::reduce_level(on, accumulator, term_source<Accumulator, Terms>{terms}, terms.count, terms.width);
}

}  // namespace atomsmith::detail::scatter
