// What each function of scatter.hpp does, on any executor.
#pragma once

#include <type_traits>

#include "mean_totals.hpp"
#include "reproducible.hpp"
#include "wide_totals.hpp"

namespace atomsmith::detail::scatter {

/// The executor's `wide_float`, or else `float` if the operation has only that.
template <class Op, class T, class Executor, class Widest = accumulator_t<Op, T, typename Executor::wide_float>>
using wide_total_t = choose_t<is_same<Widest, T>, accumulator_t<Op, T, float>, Widest>;

/// Which of several NaNs wins depends on their order.
template <class T>
struct unifying_nans {
  T* out;

  ATOMSMITH_DETAIL_FN void operator()(size_t cell, size_t) const {
    using type = type_of<T>;
    if (is_nan(type::decode(detail::bit_cast<typename type::bits>(out[cell])))) {
      detail::write(out + cell, detail::bit_cast<T>(the_nan<type>()));
    }
  }
};

template <class Recipe, class Executor, class Terms>
Recipe reproducibly(Executor& on, const Terms& terms) {
  using number = typename Recipe::number;
  static_assert(never<Recipe> || (is_supported_v<known::add, bits64> && is_supported_v<known::max, unsigned>),
                "a reproducible sum needs the operations add and max in the spec");
  if (terms.count > number::most_terms) {
    on.fail(scatter_error::bad_argument, "a reproducible sum takes fewer than 2^35 rows");
  }
  return {number(terms.count)};
}

template <class Op, bool Reproducible>
struct reducing {
  using operation = Op;
  static constexpr bool writes_without_terms = false;

  template <class Executor, class T, class Terms>
  void operator()(Executor& on, T* out, const Terms& terms) const {
    using laws = typed_operation<Op, T>;
    // A `float` needs no totals of the output's size: the executors keep it from stalling.
    using wide = choose_t<is_real<T> && sizeof(T) < sizeof(float), wide_total_t<Op, T, Executor>, T>;
    constexpr bool must_not_round =
        Reproducible && !laws::idempotent && !(laws::associative && never_rounds<typename laws::type>);
    if constexpr (must_not_round && !(is_sum<Op> && is_real<T>)) {
      static_assert(
          is_sum<Op>,
          "policy::reproducible is for sums, and for operations that do not round, such as max and those on integers");
      static_assert(!is_sum<Op>, "a reproducible sum takes floats of at most 64 bits, and vectors of those");
    } else if constexpr (must_not_round) {
      scatter::in_stages(on, scatter::reproducibly<reproducible_totals<T>>(on, terms), out, terms);
    } else if constexpr (!is_same<wide, T>) {
      scatter::in_stages(on, wide_totals<Op, T, wide>{}, out, terms);
    } else {
      on.template accumulate<Op>(out, terms.keys.size, terms);
      if constexpr (Reproducible && is_real<T>) {
        on.each(extent<one_column>{terms.keys.size * terms.width, {}}, unifying_nans<T>{out});
      }
    }
  }
};

/// The recipe for a mean, around one for a `Sum`.
template <class T, class Sum>
struct means {
  static constexpr int length = 1, few_length = 1;

  Sum sum;
  bits64* counts = nullptr;

  template <class Executor>
  void reserve(Executor& on, size_t rows, size_t columns) {
    sum.reserve(on, rows, columns);
    counts = on.template take<bits64>(rows);
    scatter::fill(on, counts, rows, bits64{0});
  }

  ATOMSMITH_DETAIL_FN void start(size_t row, size_t cell, const T* out) const { sum.start(row, cell, out); }

  template <class Executor, class Terms>
  void gather(Executor& on, size_t rows, const Terms& terms) const {
    sum.gather(on, rows, terms);
    on.template accumulate<known::add>(counts, rows, terms.template counted<bits64>());
  }

  template <int>
  ATOMSMITH_DETAIL_FN void finish(size_t row, size_t cell, T* out) const {
    if (counts[row] != 0) detail::write(out, detail::bit_cast<T>(sum.mean(cell, counts[row])));
  }

  template <int, class List>
  ATOMSMITH_DETAIL_FN void few(T* out, const List& list) const {
    detail::write(out, detail::bit_cast<T>(sum.mean(list)));
  }
};

template <bool Reproducible>
struct averaging {
  using operation = known::add;
  static constexpr bool writes_without_terms = false;

  template <class Executor, class T, class Terms>
  void operator()(Executor& on, T* out, const Terms& terms) const {
    if constexpr (!is_real<T> && !(is_integer<T> && sizeof(T) <= 8)) {
      static_assert(never<T>,
                    "scatter_mean takes floats and integers of at most 64 bits, and vectors of floats; pass other "
                    "vectors as rows");
    } else if constexpr (is_real<T> && Reproducible) {
      using sum = reproducible_totals<T, false>;
      scatter::in_stages(on, means<T, sum>{scatter::reproducibly<sum>(on, terms)}, out, terms);
    } else if constexpr (is_real<T>) {
      using sum =
          float_totals<operation, T,
                       choose_t<sizeof(typename type_of<T>::value) == 8, double, typename Executor::wide_float>>;
      scatter::in_stages(on, means<T, sum>{sum(terms.count)}, out, terms);
    } else {
      using sum = integer_totals<operation, T>;
      if (terms.count > sum::most_terms) {
        return on.fail(scatter_error::bad_argument, "a mean of integers takes fewer than 2^41 rows");
      }
      scatter::in_stages(on, means<T, sum>{sum(terms.count)}, out, terms);
    }
  }
};

/// A term has won if its cell's final value cannot improve on it.
template <class Op, class T, class Position, class Terms>
struct finding_winners {
  const T* out;
  Position* positions;
  Terms terms;

  ATOMSMITH_DETAIL_FN void operator()(size_t position, size_t column) const {
    using laws = typed_operation<Op, T>;
    const auto value = terms.template load<1>(position * terms.width + column)[0];
    const size_t row = scatter::row_at(terms.keys, position);
    if (row == nowhere) return;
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
