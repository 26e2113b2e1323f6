// An operation on one type, as a table or a scatter sees it.
#pragma once

#include "../api/actions.hpp"
#include "../plan/lowering_of.hpp"
#include "../sync/guarded.hpp"
#include "accumulators.hpp"

namespace atomsmith::detail {

/// The operation `Op` on the type `T`: its laws, its identity and its formula.
template <class Op, class T>
class typed_operation {
  static_assert(has_formula<Op, type_for<Op, T>>(), "this operation does not exist for this type");
  using laws = formula<Op>;

 public:
  using type = planned_type<Op, T>;
  /// An unsigned integer, or a row of them, that holds a `T`. Values travel as these, since `T` may be costly or
  /// impossible to construct.
  using bits = typename type::bits;

  static constexpr bool associative = laws::template associative<type::id>;
  static constexpr bool commutative = laws::template commutative<type::id>;
  static constexpr bool idempotent = laws::template idempotent<type::id>;
  static constexpr bool is_sum = detail::is_sum<Op>;
  static constexpr bool has_identity = laws::template has_identity<type::id>;
  /// Whether `T` is stored as another type. It then lacks `associative` if folded operands might not fit it.
  static constexpr bool is_encoded = type::is_encoded;
  /// Whether the operand is not a `T` but an offset to a pointer.
  static constexpr bool takes_offsets = !is_same<operand_t<Op, T>, T>;

  /// Whether it reduces each field of a struct by itself, and otherwise whether `T` is too wide to do without a lock.
  static constexpr bool by_field = goes_by_field<Op, type>;
  static constexpr bool needs_lock = detail::needs_lock<Op, type, form_id::store>;

  /// Whether a running total in shared memory needs a `slot` with a lock and a flag, in place of just its bits.
  static constexpr bool is_guarded =
      is_whole_value<type> && !(by_field && has_identity) && !(is_cell_size<sizeof(T)> && has_no_padding_v<T>);
  using slot = choose_t<is_guarded, guarded<bits>, bits>;

  static ATOMSMITH_DETAIL_FN bits identity() { return identity_of<Op, type>(); }
  static ATOMSMITH_DETAIL_FN bits apply(bits old, bits operand) { return result_of<Op, type>(old, operand); }

  /// Whether `T` is `Other`, or has all of its floating-point values. Then each can be converted to the other.
  template <class Other> static constexpr bool can_hold = holds_all_of<type, planned_type<Op, Other>>();

  template <class Other, class Bits>
  static ATOMSMITH_DETAIL_FN bits converted_from(Bits value) {
    return convert<type, planned_type<Op, Other>>(value);
  }
};

}  // namespace atomsmith::detail
