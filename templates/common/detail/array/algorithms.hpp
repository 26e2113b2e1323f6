// What each function of scatter.hpp does, on any executor.
#pragma once

#include <type_traits>

#include "exact_sums.hpp"
#include "grouping.hpp"
#include "means.hpp"
#include "operation_totals.hpp"
#include "segments.hpp"

namespace atomsmith::detail::scatter {

/// Totals for every cell pay while they cost less than a sort of the terms.
template <class Accumulator, class Terms>
ATOMSMITH_DETAIL_HOST_FN bool is_better_grouped(const tuning& constants, const Terms& terms) {
  const size_t cells = terms.keys.size * terms.width;
  if (!can_group(terms.keys.size, terms.count) || cells <= constants.small_scratch_bytes / Accumulator::dense_bytes) {
    return false;
  }
  const bool is_wide = terms.width >= constants.wide_row;
  if (!is_wide && terms.keys.size <= terms.count) return false;
  // An exact sum has no instruction for rows.
  if (is_wide && Accumulator::aside_bytes != 0) return true;
  const size_t bytes_per_term = least<size_t>(terms.width, constants.wide_row) * constants.dense_bytes_per_value;
  return cells / bytes_per_term > terms.count / Accumulator::dense_bytes;
}

template <class Executor, class Accumulator, class Terms>
void reduce_densely(Executor& on, const Accumulator& accumulator, const Terms& terms) {
  using totals = typename Accumulator::template totals<decltype(terms.width)>;
  const totals all(on, accumulator, terms.keys.size, terms.width, terms.count);
  if constexpr (is_exact<Accumulator>) {
    all.place(on, terms);
    all.add(on, terms);
    for (auto pool = all.settle_unmarked(on, terms.count); pool.first < all.span.cells; pool.first += pool.per_round) {
      all.add_outliers(on, pool, terms);
      all.settle_marked(on, pool);
    }
  } else {
    all.add(on, terms);
    all.settle(on);
  }
}

/// Reduces terms that cannot go straight into the output. subtotals.hpp says what an accumulator is.
template <class Executor, class Accumulator, class Terms>
void reduce_through(Executor& on, const Accumulator& accumulator, const Terms& terms) {
  if (const char* const refusal = Accumulator::refusal_of(terms.count)) {
    return on.fail(scatter_error::bad_argument, refusal);
  }
  if constexpr (Terms::keys_type::is_grouped) {
    scatter::reduce_segments(on, accumulator, terms);
  } else if (scatter::is_better_grouped<Accumulator>(on.constants, terms)) {
    bits64* const entries = on.template take<bits64>(terms.count);
    scatter::reduce_segments(on, accumulator, terms.under(scatter::group(on, terms.keys, terms.count, entries)));
  } else {
    scatter::reduce_densely(on, accumulator, terms);
  }
}

template <class T, class Terms>
struct unifying_nans {
  T* out;
  Terms terms;
  bool in_every_row;

  ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t column) const {
    using type = type_of<T>;
    const size_t row = in_every_row ? number : scatter::entry_at(terms.keys, number).row;
    if (row == nowhere) return;
    T* const cell = out + row * terms.width + column;
    const auto value = detail::bit_cast<typename type::bits>(::atomsmith::load(cell, order::relaxed, scope::device));
    if (is_nan(type::decode(value))) {
      ::atomsmith::store(cell, detail::bit_cast<T>(the_nan<type>()), order::relaxed, scope::device);
    }
  }
};

/// Which of several NaNs wins depends on their order. This looks at every row, or only at those of the terms.
template <class Executor, class T, class Terms>
void unify_nans(Executor& on, T* out, const Terms& terms, bool in_every_row) {
  on.each(extent<decltype(terms.width)>{in_every_row ? terms.keys.size : terms.count, terms.width},
          unifying_nans<T, Terms>{out, terms, in_every_row});
}

/// The executor's `wide_float`, or else `float` if the operation has only that.
template <class Op, class T, class Executor, class Widest = accumulator_t<Op, T, typename Executor::wide_float>>
using wide_total_t = choose_t<!is_real<T>, T, choose_t<is_same<Widest, T>, accumulator_t<Op, T, float>, Widest>>;

template <class Op, class Wide, class Executor, class T, class Terms>
void reduce_in_totals(Executor& on, T* out, const Terms& terms) {
  static_assert(typed_operation<Op, Wide>::associative, "a plan needs an operation that is associative on this type");
  // Narrower values would have their products with a gather's weights rounded.
  if constexpr (Executor::block_threads == 1 && Terms::keys_type::is_grouped && Terms::in_rows &&
                sizeof(T) >= sizeof(float) && typed_operation<Op, T>::has_identity) {
    if (on.has_long_rows(terms)) return on.template row_by_row<Op>(out, terms);
  }
  const auto output = on.template output_for<Op>(out);
  scatter::reduce_through(on, operation_totals<Op, T, Wide, bare_t<decltype(output)>>{{}, output}, terms);
}

template <class Op, bool Reproducible>
struct reducing {
  using operation = Op;
  static constexpr bool writes_without_terms = false, is_mean = false;

  template <class T, class Laws = typed_operation<Op, T>>
  static constexpr bool must_not_round =
      Reproducible && !Laws::idempotent && !(Laws::associative && never_rounds<typename Laws::type>);

  template <class Executor, class T, class Terms>
  void operator()(Executor& on, T* out, const Terms& terms) const {
    using wide = wide_total_t<Op, T, Executor>;
    if constexpr (must_not_round<T> && !(is_sum<Op> && is_real<T>)) {
      static_assert(
          is_sum<Op>,
          "policy::reproducible is for sums, and for operations that do not round, such as max and those on integers");
      static_assert(!is_sum<Op>, "a reproducible sum takes floats of at most 64 bits, and vectors of those");
    } else if constexpr (must_not_round<T>) {
      scatter::reduce_through(on, exact_sums<T, false>{out}, terms);
    } else if constexpr (Terms::keys_type::is_grouped || (!is_same<wide, T> && sizeof(T) < sizeof(float))) {
      scatter::reduce_in_totals<Op, wide>(on, out, terms);
    } else {
      // A `float` needs no totals of the output's size: the executors keep it from stalling.
      on.template accumulate<Op>(out, terms);
    }
    if constexpr (Reproducible && !must_not_round<T> && is_real<T>) {
      scatter::unify_nans(on, out, terms, terms.keys.size <= terms.count);
    }
  }
};

template <bool Reproducible>
struct averaging {
  using operation = known::add;
  static constexpr bool writes_without_terms = false, is_mean = true;

  template <class Executor, class T>
  static auto accumulator_for(T* out, [[maybe_unused]] bits64 count) {
    if constexpr (is_real<T> && Reproducible) {
      return exact_sums<T, true>{out};
    } else {
      using wide = choose_t<sizeof(T) == 8, double, typename Executor::wide_float>;
      using words = choose_t<is_real<T>, float_words<operation, T, wide>, integer_words<T>>;
      return means<operation, T, words>{{}, words(count), out};
    }
  }

  template <class Executor, class T, class Terms>
  void operator()(Executor& on, T* out, const Terms& terms) const {
    if constexpr (!is_real<T> && !(is_integer<T> && sizeof(T) <= 8)) {
      static_assert(never<T>,
                    "scatter_mean takes floats and integers of at most 64 bits, and vectors of floats; pass other "
                    "vectors as rows");
    } else {
      scatter::reduce_through(on, accumulator_for<Executor>(out, terms.count), terms);
    }
  }
};

/// A term has won if its cell's final value cannot improve on it.
template <class Op, class T, class Position, class Terms>
struct finding_winners {
  const T* out;
  Position* positions;
  Terms terms;

  ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t column) const {
    using laws = typed_operation<Op, T>;
    const auto [row, position] = scatter::entry_at(terms.keys, number);
    if (row == nowhere) return;
    if (!terms.origin_of(position).has_source) return;
    const auto value = terms.template load<1>(terms.at(position, column))[0];
    const size_t cell = row * terms.width + column;
    if (laws::apply(value, detail::bit_cast<typename laws::bits>(out[cell])) != laws::apply(value, value)) return;
    ::atomsmith::reduce_op<known::min>(positions + cell, static_cast<Position>(position), space::global);
  }
};

template <class Op, bool Reproducible, class Position>
struct selecting {
  using operation = Op;
  static constexpr bool writes_without_terms = true;

  Position* positions;

  template <class Executor, class T, class Terms>
  void operator()(Executor& on, T* out, const Terms& terms) const {
    using laws = typed_operation<Op, T>;
    static_assert(
        laws::idempotent && laws::type::element_count == 1 && !laws::by_field && !laws::is_guarded,
        "scatter_arg needs an operation that selects one of its operands, such as min or max, on single values");
    static_assert(is_integer<Position> && sizeof(Position) <= 8, "the positions must be integers of at most 64 bits");
    const size_t cells = terms.keys.size * terms.width;
    // A `scratch_query` needs no pointers, and nothing has been written yet.
    if (positions == nullptr && cells != 0 && !on.rehearses()) {
      on.fail(scatter_error::bad_argument, "the positions are a null pointer");
    }
    if (terms.count > static_cast<bits64>(highest<Position>())) {
      on.fail(scatter_error::bad_argument, "the type of the positions cannot hold the count");
    }
    // Unsigned, the -1 that stands for no winner is above every position.
    using natural = ::std::make_unsigned_t<Position>;
    auto* const winners = reinterpret_cast<natural*>(positions);
    scatter::fill(on, winners, cells, all_ones<natural>());
    if (terms.count == 0) return;
    reducing<Op, Reproducible>{}(on, out, terms);
    on.each(extent<decltype(terms.width)>{terms.count, terms.width},
            finding_winners<Op, T, natural, Terms>{out, winners, terms});
  }
};

}  // namespace atomsmith::detail::scatter
