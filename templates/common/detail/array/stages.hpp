// A scatter that gathers its terms in accumulators of another type, and then brings those into the output.
//
// A `Recipe` says how. It is copied to every thread, and has these members:
//
//     length, few_length                    how many cells of a row `finish` and `few` can take at once
//     reserve(on, rows, width)              takes scratch memory
//     start(row, cell, out)                 clears the accumulator of the output's cell `out`
//     gather(on, rows, terms)               reduces the terms into the accumulators
//     finish<Count>(row, cell, out)         brings so many accumulators into the output
//     few<Count>(out, list)                 does all of that in registers, for cells whose terms are in a `term_list`
#pragma once

#include "executor.hpp"

namespace atomsmith::detail::scatter {

/// Where most rows of the output get few terms, accumulators would take more memory traffic than the input. So those
/// rows get a list of their terms, and only the others an accumulator. Without `entries`, every key has the row of its
/// own number.
struct row_map {
  struct entry {
    /// Counted at least until they are more than `few`.
    unsigned terms;
    /// One more than the position of the last term in the list.
    unsigned last;
    unsigned row;
  };
  static constexpr unsigned unlisted = ~0U;

  /// By key.
  entry* entries = nullptr;
  /// By position: what was `last` before that term, so zero for the first of a list.
  unsigned* earlier = nullptr;
  /// By row.
  size_t* keys = nullptr;
  unsigned* used_rows = nullptr;
  unsigned few = 0;

  ATOMSMITH_DETAIL_FN bool is_sparse() const { return entries != nullptr; }
};

template <class Keys>
struct mapping_rows {
  Keys keys;
  row_map map;

  ATOMSMITH_DETAIL_FN void operator()(size_t position, size_t) const {
    map.earlier[position] = row_map::unlisted;
    const size_t key = scatter::row_at(keys, position);
    if (key == nowhere) return;
    row_map::entry& entry = map.entries[key];
    if (::atomsmith::load(&entry.terms, order::relaxed, scope::device, space::global) > map.few) return;
    const unsigned rank = count_up(&entry.terms, 1, scope::device, space::global, policy::contended);
    if (rank < map.few) {
      map.earlier[position] = ::atomsmith::exchange(&entry.last, static_cast<unsigned>(position) + 1, order::relaxed,
                                                    scope::device, space::global);
    } else if (rank == map.few) {
      entry.row = count_up(map.used_rows, 1, scope::device, space::global, policy::contended);
      map.keys[entry.row] = key;
    }
  }
};

/// The keys that have accumulators.
template <class Keys>
struct mapped_keys : Keys {
  row_map map;

  ATOMSMITH_DETAIL_FN bool leaves_out_all() const { return map.is_sparse() && *map.used_rows == 0; }

  ATOMSMITH_DETAIL_FN size_t row_of_good(typename Keys::key loaded) const {
    const size_t named = Keys::row_of_good(loaded);
    if (!map.is_sparse()) return named;
    const row_map::entry entry = map.entries[named];
    return entry.terms > map.few ? entry.row : nowhere;
  }
};

/// All the terms of `Count` neighbouring cells.
template <int Count, class Terms>
struct term_list {
  const Terms& all;
  const unsigned* earlier;
  unsigned count, last;
  size_t column;

  template <class Visit>
  ATOMSMITH_DETAIL_FN void each(Visit visit) const {
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned next = last; next != 0;) {
      const size_t position = next - 1;
      next = earlier[position];
      visit(all.template load<Count>(position * all.width + column));
    }
  }
};

enum class stage { few, start, finish };

/// One stage, for a piece of a row. For `few` that is a row of the input, and otherwise one of accumulators.
template <stage Stage, int Length, class Recipe, class T, class Terms>
struct staging {
  Recipe recipe;
  T* out;
  Terms terms;
  row_map map;

  ATOMSMITH_DETAIL_FN void operator()(size_t row, size_t piece) const {
    size_t key = row;
    row_map::entry entry{};
    if constexpr (Stage == stage::few) {
      if (map.earlier[row] != 0) return;
      key = scatter::row_at(terms.keys, row);
      entry = map.entries[key];
      if (entry.terms > map.few) return;
    } else if (Terms::in_rows && map.is_sparse()) {
      key = map.keys[row];
    }
    const size_t columns = terms.width, first = piece * Length;
    if (first + Length <= columns) return run<Length>(row, first, out + key * columns + first, entry);
    if constexpr (Length > 1) {
      ATOMSMITH_DETAIL_ROLLED
      for (size_t column = first; column < columns; ++column) run<1>(row, column, out + key * columns + column, entry);
    }
  }

  template <int Count>
  ATOMSMITH_DETAIL_FN void run([[maybe_unused]] size_t row, size_t column, T* target,
                               [[maybe_unused]] row_map::entry entry) const {
    if constexpr (Stage == stage::few) {
      recipe.template few<Count>(target, term_list<Count, Terms>{terms, map.earlier, entry.terms, entry.last, column});
    } else if constexpr (Stage == stage::finish) {
      recipe.template finish<Count>(row, row * terms.width + column, target);
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (size_t k = 0; k < Count; ++k) recipe.start(row, row * terms.width + column + k, target + k);
    }
  }
};

template <stage Stage, class Executor, class Recipe, class T, class Terms>
void run_stage(Executor& on, const Recipe& recipe, T* out, const Terms& terms, const row_map& map, size_t rows) {
  constexpr int length = !Terms::in_rows ? 1 : Stage == stage::few ? Recipe::few_length : Recipe::length;
  auto pieces = terms.width;
  if constexpr (Terms::in_rows) pieces = divided_up(terms.width, length);
  on.each(extent<decltype(pieces)>{rows, pieces, Stage == stage::few ? nullptr : map.used_rows},
          staging<Stage, length, Recipe, T, Terms>{recipe, out, terms, map});
}

template <class Executor, class Recipe, class T, class Terms>
void in_stages(Executor& on, Recipe recipe, T* out, const Terms& terms) {
  using keys = typename Terms::keys_type;
  const tuning& constants = on.constants;
  size_t rows = terms.keys.size;
  row_map map;
  if constexpr (Terms::in_rows) {
    if (terms.width * sizeof(T) >= constants.sparse_row_bytes && terms.count / constants.dense_terms < rows &&
        terms.count < row_map::unlisted) {
      // One more entry holds the count of rows, so that it is cleared with them.
      auto* const entries = on.template take<row_map::entry>(terms.keys.size + 1);
      const size_t few = constants.few_terms + constants.few_per_average * terms.count / rows;
      rows = least(rows, terms.count / (few + 1));
      map = {entries, on.template take<unsigned>(terms.count), on.template take<size_t>(rows),
             entries != nullptr ? &entries[terms.keys.size].terms : nullptr, static_cast<unsigned>(few)};
      scatter::fill(on, entries, terms.keys.size + 1, row_map::entry{});
      on.each(extent<one_column>{terms.count, {}}, mapping_rows<keys>{terms.keys, map});
      scatter::run_stage<stage::few>(on, recipe, out, terms, map, terms.count);
      if (rows == 0) return;
    }
  }
  recipe.reserve(on, rows, terms.width);
  scatter::run_stage<stage::start>(on, recipe, out, terms, map, rows);
  if constexpr (Terms::in_rows) recipe.gather(on, rows, terms.under(mapped_keys<keys>{terms.keys, map}));
  else recipe.gather(on, rows, terms);
  scatter::run_stage<stage::finish>(on, recipe, out, terms, map, rows);
}

}  // namespace atomsmith::detail::scatter
