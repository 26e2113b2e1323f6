// Where a lane's row goes. `row_update` says what the members are for, and `Row` is a `row_call`.
#pragma once

#include "run.hpp"

ATOMSMITH_DETAIL_PUSH_WARNINGS
namespace atomsmith::detail {

/// Whether two adjacent cells are better updated together. A vector is never read first, and a write that is skipped
/// is cheaper than any.
template <class Row, class Op = typename Row::operation, class Pair = typename vector_type<typename Row::type, 2>::type>
ATOMSMITH_DETAIL_CONSTEXPR bool gains_from_pairs() {
  if constexpr (!has_formula<Op, Pair>() || formula<Op>::template idempotent<Row::type::id>) {
    return false;
  } else {
    return route_of<backend::target, Op, Pair, typename Row::in_global>().by == mechanism::instruction ||
           sizeof(typename Row::cell) < 4;
  }
}

/// Cells that follow each other.
template <class Row, int Count>
struct adjacent_cells {
  using Op = typename Row::operation;
  using T = typename Row::cell;
  using Call = typename Row::for_cell;
  using in_global = typename Row::in_global;

  static constexpr bool in_vectors = gains_from_pairs<Row>();
  /// A row that vectors do not fit takes fewer accesses if it is spread, unless its cells are narrower than a word.
  static constexpr bool suits_vectors = in_vectors && (sizeof(T) < 4 || Count == 2 || Count % 4 == 0);
  static constexpr bool spreads = backend::collectives_are_cheap && !suits_vectors && Count > 1 &&
                                  sizeof(T) <= 8 && Call::space != space_id::shared && !Row::loops_in_global;
  static constexpr bool known_when_idle = true;

  T* row;

  ATOMSMITH_DETAIL_FN T* at(int k) const { return row + k; }
  ATOMSMITH_DETAIL_FN T* first() const { return row; }
  ATOMSMITH_DETAIL_FN bits64 key() const { return address_key<backend>(row); }

  ATOMSMITH_DETAIL_FN void apply(int k, typename Row::bits operand) const {
    const place_in_run<T> place = element_place<T>{{row + k}, static_cast<size_t>(k), size_t{Count}};
    place.template modify<Op, typename Row::type, Call>(operand);
  }

  ATOMSMITH_DETAIL_FN void apply_all(const array<typename Row::bits, Count>& operands) const {
    if constexpr (in_vectors) {
      array<T, Count> values;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) values[k] = detail::bit_cast<T>(operands[k]);
      run_update<Op, T, Call>::apply({{row}, 0, size_t{Count}}, values.items, size_t{Count});
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) apply(k, operands[k]);
    }
  }

  static ATOMSMITH_DETAIL_FN void apply_at(bits64 first, int k, typename Row::bits operand) {
    direct_place<T>{detail::bit_cast<T*>(first) + k}.template modify<Op, typename Row::type, in_global>(operand);
  }
};

/// Cells whose addresses a user's function gives.
template <class Row, int Count, class Function>
struct separate_cells {
  using Op = typename Row::operation;
  using T = typename Row::cell;

  static constexpr bool spreads = false;
  /// A lane with nothing to add may be past the end of whatever the function reads.
  static constexpr bool known_when_idle = false;

  Function function;
  bits64 promised_key;

  ATOMSMITH_NO_EXEC_CHECK
  ATOMSMITH_DETAIL_FN T* at(int k) const { return const_cast<T*>(function(k)); }
  ATOMSMITH_DETAIL_FN T* first() const { return at(0); }
  ATOMSMITH_DETAIL_FN bits64 key() const { return promised_key; }

  ATOMSMITH_DETAIL_FN void apply(int k, typename Row::bits operand) const {
    direct_place<T>{at(k)}.template modify<Op, typename Row::type, typename Row::for_cell>(operand);
  }

  ATOMSMITH_DETAIL_FN void apply_all(const array<typename Row::bits, Count>& operands) const {
    constexpr int paired = gains_from_pairs<Row>() ? Count / 2 * 2 : 0;
    if constexpr (paired > 0) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < paired; k += 2) apply_two(at(k), at(k + 1), {{operands[k], operands[k + 1]}});
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = paired; k < Count; ++k) apply(k, operands[k]);
  }

  /// The compiler can usually tell whether they are neighbours, which leaves one test of the alignment.
  static ATOMSMITH_DETAIL_FN void apply_two(T* one, T* other, array<typename Row::bits, 2> operands) {
    using Call = typename Row::for_cell;
    if (other == one + 1 && ATOMSMITH_DETAIL_LIKELY(address_key<backend>(one) % (2 * sizeof(T)) == 0)) {
      using both = raw<typename vector_type<typename Row::type, 2>::type>;
      using type = planned_type<Op, both>;
      direct_place<both>{static_cast<both*>(static_cast<void*>(one))}.template modify<Op, type, Call>(
          detail::bit_cast<typename type::bits>(operands));
    } else {
      direct_place<T>{one}.template modify<Op, typename Row::type, Call>(operands[0]);
      direct_place<T>{other}.template modify<Op, typename Row::type, Call>(operands[1]);
    }
  }
};

/// `separate_cells` of halves, seen as a row of pairs. That halves the shuffles, and no lane is left with one half of a
/// word.
template <class Row, int Count, class Function>
struct paired_cells {
  using singles = separate_cells<Row, Count, Function>;
  using type = typename vector_type<typename Row::type, 2>::type;
  static constexpr int count = Count / 2;
  static constexpr bool spreads = false, known_when_idle = false;

  singles cells;

  ATOMSMITH_DETAIL_FN auto* first() const { return cells.first(); }
  ATOMSMITH_DETAIL_FN bits64 key() const { return cells.key(); }

  ATOMSMITH_DETAIL_FN void apply(int k, typename type::bits operand) const {
    singles::apply_two(cells.at(2 * k), cells.at(2 * k + 1), detail::bit_cast<array<typename Row::bits, 2>>(operand));
  }

  ATOMSMITH_DETAIL_FN void apply_all(const array<typename type::bits, count>& operands) const {
    cells.apply_all(detail::bit_cast<array<typename Row::bits, Count>>(operands));
  }
};

}  // namespace atomsmith::detail
ATOMSMITH_DETAIL_POP_WARNINGS
