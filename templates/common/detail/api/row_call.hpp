// The options of `reduce_row`, and what a call of it becomes.
#pragma once

#include "../../atomic.hpp"
#include "../cell/row_cells.hpp"
#include "../warp/update_row.hpp"
#include "row_values.hpp"

ATOMSMITH_DETAIL_PUSH_WARNINGS
namespace atomsmith {

/// An option of `reduce_row`. A lane that passes `false` adds nothing, but still helps the others with their rows,
/// which it could not do from the other side of an `if`.
struct only_if {
  /// The lane's row counts only if the `condition` holds.
  ATOMSMITH_DETAIL_CONSTEXPR explicit only_if(bool condition) noexcept : valid(condition) {}

  bool valid;
};

/// An option of `reduce_row` with a function. Lanes that pass equal keys promise that their functions give equal cells,
/// which lets them fold whole rows.
struct key {
  /// `name` is an integer or an enumerator.
  template <class Name, class = detail::require_t<(detail::is_integer<Name> || __is_enum(Name)) && sizeof(Name) <= 8>>
  ATOMSMITH_DETAIL_CONSTEXPR explicit key(Name name) noexcept : value(static_cast<detail::bits64>(name)) {}
  /// An address, such as that of the first cell, if it decides all the others.
  ATOMSMITH_DETAIL_FN explicit key(const volatile void* address) noexcept
      : value(detail::address_key<detail::backend>(address)) {}

  detail::bits64 value;
};

namespace detail {

/// Either kind of `Cells`, each updated as by an `atomic_ref` with these locks.
template <class Row, int Count, class Cells>
struct locked_row {
  using T = typename Row::cell;

  static constexpr bool spreads = false;
  static constexpr bool known_when_idle = Cells::known_when_idle;

  Cells cells;
  lock_table_ref locks;

  ATOMSMITH_DETAIL_FN T* first() const { return cells.first(); }
  ATOMSMITH_DETAIL_FN bits64 key() const { return cells.key(); }

  ATOMSMITH_DETAIL_FN void apply(int k, typename Row::bits operand) const {
    const atomic_ref<T, Row::asked::scope> cell(*cells.at(k), locks);
    cell.template store_op<typename Row::operation>(detail::bit_cast<T>(operand), order::relaxed);
  }

  ATOMSMITH_DETAIL_FN void apply_all(const array<typename Row::bits, Count>& operands) const {
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) apply(k, operands[k]);
  }
};

struct unfolded_row {
  template <class Cells, class Operands>
  static ATOMSMITH_DETAIL_FN void run(const Cells& cells, const Operands& operands, bool valid) {
    if (valid) cells.apply_all(operands);
  }
};

/// Checks a call of `reduce_row` on cells of type `T`, and says how to update one of them. Rows that are `Named`
/// have an address or a key that tells whether two of them are the same.
template <class Op, class T, bool Named, class... Options>
struct row_call {
  static_assert(!is_const<T>, "a const object can be loaded and waited on, but not modified");
  static_assert(has_formula<Op, type_for<Op, T>>(), "this operation does not exist for this type");
  static_assert(is_same<operand_t<Op, T>, bare_t<T>>, "a row cannot add offsets to pointers");
  using options = option_list<besides_tags<only_if, ::atomsmith::key, lock_table_ref>, Options...>;
  static_assert(options::orders == options::template given<order::relaxed_t>,
                "reduce_row is always relaxed; order it with a fence or a barrier");
  static_assert(
      options::template count<family::form> + options::template count<family::failure> +
              options::template count<family::none> ==
          0,
      "reduce_row takes only only_if, a key, a row_width, a lock_table_ref, and scope, space and policy tags");

  using operation = Op;
  using cell = bare_t<T>;
  using type = planned_type<Op, T>;
  using bits = typename type::bits;
  static constexpr bool may_idle = options::template given<only_if> != 0;
  static constexpr bool has_locks = options::template given<lock_table_ref> != 0;
  static_assert(has_locks || !needs_lock<Op, type, form_id::store>,
                "no target has atomics of this size: give reduce_row a lock_table_ref");

  using asked = typename options::template call<default_call<thread_scope_device>>;
  /// Cells need no matching of their own if whole rows are folded. Otherwise each does as `reduce_op` would.
  static constexpr bool folds_rows = Named && formula<Op>::template associative<type::id>;
  static constexpr unsigned policies =
      asked::uncontended::policies | read_cached_bit | (folds_rows ? read_first_bit : contended_bit);
  using for_cell = call<memory_order::relaxed, asked::scope, asked::space, policies, form_id::store>;
  using in_global =
      choose_t<asked::space == space_id::generic, typename for_cell::template with_space<space_id::global>, for_cell>;
  static constexpr bool loops_in_global = lowering_of<backend::target, Op, type, in_global>() == lowering::cas_loop;

  template <class Value, size_t Count>
  static ATOMSMITH_DETAIL_FN array<bits, int{Count}> operands_from(const Value (&values)[Count]) {
    if constexpr (formula<Op>::is_plain) require_operation<Op, cell>();
    if constexpr (!has_locks) require_place<Op, cell>();
    array<bits, int{Count}> operands;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < int{Count}; ++k) {
      const cell converted = values[k];
      operands[k] = detail::bit_cast<bits>(converted);
    }
    return operands;
  }

  template <int Count, class Cells>
  static ATOMSMITH_DETAIL_FN auto with_any_locks(const Cells& cells, [[maybe_unused]] Options... all) {
    if constexpr (has_locks) {
      return locked_row<row_call, Count, Cells>{cells, detail::first_option<lock_table_ref>(all...)};
    } else {
      return cells;
    }
  }

  /// Its `run(cells, operands, valid)` makes the update.
  template <int Count, class Cells, class Type = type>
  using updater =
      choose_t<has_lanes<backend> && folds_rows, row_update<backend, Op, Type, Count, Cells, may_idle>, unfolded_row>;
};

template <class Pointer>
struct pointee {
  static_assert(never<Pointer>, "the function that is given to reduce_row must return a pointer to cell k");
};
template <class T> struct pointee<T*> : type_is<T> {};

/// The type of the cells that a pointer or a function stands for.
template <class Function> struct cell_of : pointee<bare_t<decltype(some<Function>()(0))>> {};
template <class T> struct cell_of<T*> : type_is<T> {};

template <class... Options> inline constexpr bool has_width = (is_same<Options, row_width> || ...);

// A row of a run-time width goes in pieces. These give the cells and the options of the piece that starts at `first`.

template <class T>
ATOMSMITH_DETAIL_FN T* cells_from(T* row, int first) {
  return row + first;
}

template <class Function>
struct later_cells {
  Function cell;
  int first;

  ATOMSMITH_NO_EXEC_CHECK
  ATOMSMITH_DETAIL_FN auto operator()(int k) const { return cell(first + k); }
};

template <class Function>
ATOMSMITH_DETAIL_FN later_cells<Function> cells_from(Function cell, int first) {
  backend::require_callable<int, Function>();
  return {cell, first};
}

template <class Option>
ATOMSMITH_DETAIL_FN Option for_piece(Option option, int) {
  return option;
}
ATOMSMITH_DETAIL_FN tag<family::policy, 0U> for_piece(row_width, int) { return {}; }

/// Lanes can meet in a call while they are at different pieces, so the key must tell those apart too.
template <class Backend = backend>
ATOMSMITH_DETAIL_FN key for_piece(key whole, int first) {
  if constexpr (has_lanes<Backend>) {
    // If both do not fit one word, the lane takes a key that is its own.
    if (whole.value >> 47 != 0 || first >> 16 != 0) return key(~static_cast<bits64>(Backend::lanes::self()));
  }
  return key(whole.value << 16 | static_cast<bits64>(first));
}

ATOMSMITH_NO_EXEC_CHECK
template <class T, int Count, class Values>
ATOMSMITH_DETAIL_FN array<T, Count> values_from(const Values& values, int first, bool valid) {
  if constexpr (__is_class(Values)) backend::require_callable<subscripted<T>, const Values>();
  auto piece = detail::bit_cast<array<T, Count>>(array<bits_of<T>, Count>{});
  ATOMSMITH_DETAIL_UNROLLED
  for (int k = 0; k < Count; ++k) {
    if (valid) piece[k] = values[first + k];
  }
  return piece;
}

}  // namespace detail
}  // namespace atomsmith
ATOMSMITH_DETAIL_POP_WARNINGS
