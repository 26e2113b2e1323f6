// Applies the spec's formulas to bits, and to a vector one element at a time.
#pragma once

#include "by_field.hpp"
#include "formulas.hpp"

namespace atomsmith::detail {

/// For a type that is derived from one of the spec's, and to which only some of that one's operations apply.
template <class Op, class Type> inline constexpr bool is_withheld = false;
template <class Op, class T, class Double> inline constexpr bool is_withheld<Op, wider_than<T, Double>> =
    !serves_long_double<Op>;
/// A user's class with a vector's shape may be a quaternion or a sorted pair, so only its sums are known to go by
/// component.
template <class Op, class T, class Element>
inline constexpr bool is_withheld<Op, components_of<T, Element>> =
    count_components<T>() != 0 && !is_vendors_vector<T>() && !is_same<Op, known::add> && !is_same<Op, known::sub>;

/// Whether the operands of an associative operation give the same bits however they are grouped.
template <class Type> inline constexpr bool never_rounds = Type::exact;

template <class Op, class T, bool = formula<Op>::is_plain> struct find_type_for : type_is<type_of<T>> {};
template <class Op, class T>
struct find_type_for<Op, T, true> : choose<accepts<Op, T> && is_copyable<T>, unlisted_type<T>, void> {};

/// The `Type` under which `Op` sees a `T`, or `void`.
template <class Op, class T> using type_for = typename find_type_for<Op, bare_t<T>>::type;

template <class Op, class Type>
ATOMSMITH_DETAIL_CONSTEXPR bool has_formula() {
  if constexpr (is_same<Type, void> || is_withheld<Op, Type>) return false;
  else return formula<Op>::template exists<Type::id>;
}

/// The type from which `Type` borrows `Op`.
template <class Op, class Type> struct lender : type_is<typename Type::stored> {};

template <class Op, class Type>
ATOMSMITH_DETAIL_CONSTEXPR auto find_planned_type() {
  if constexpr (formula<Op>::template borrowed<Type::id>) {
    return find_planned_type<Op, typename lender<Op, Type>::type>();
  } else return Type{};
}

/// The type whose formula and instructions carry out `Op` on `T`.
template <class Op, class T> using planned_type = decltype(find_planned_type<Op, type_for<Op, T>>());

/// The same for the elements of a `field_step`.
template <class Step> using planned_field =
    decltype(find_planned_type<typename Step::operation, typename Step::type>());

/// `Formula::result(old, operand)` on bits. An element takes the formula of its vector, the `Whole`.
template <class Formula, class Type, class Whole = Type, class Bits>
ATOMSMITH_DETAIL_FN constexpr Bits evaluate(Bits old, Bits operand) {
  auto left = Type::decode(old);
  const auto right = Type::decode(operand);
  if constexpr (Type::is_vector) {
    ATOMSMITH_DETAIL_UNROLLED
    for (int index = 0; index < Type::element_count; ++index) {
      left.items[index] = evaluate<Formula, typename Type::element, Whole>(left.items[index], right.items[index]);
    }
    return Type::encode(left);
  } else {
    return Type::encode(Formula::template result<Whole::id, typename Type::value>(left, right));
  }
}

// evaluate_fields.hpp defines these.
template <class Bits, class... Steps>
ATOMSMITH_DETAIL_FN Bits evaluate_fields(field_steps<Steps...>, Bits old, const Bits& operand);
template <class Bits, class... Steps>
ATOMSMITH_DETAIL_FN Bits identity_of_fields(field_steps<Steps...>);

template <class Op, class Type>
ATOMSMITH_DETAIL_FN constexpr typename Type::bits result_of([[maybe_unused]] typename Type::bits old,
                                                            typename Type::bits operand) {
  // A cell of 16 bytes is exchanged as an integer, which a device may lack.
  if constexpr (is_same<Op, op::exchange>) return operand;
  else if constexpr (goes_by_field<Op, Type>) return detail::evaluate_fields(steps_of<Op, Type>{}, old, operand);
  else return detail::evaluate<formula<Op>, Type>(old, operand);
}

/// The operand that leaves any old value as it is.
template <class Op, class Type, class Whole = Type>
ATOMSMITH_DETAIL_FN typename Type::bits identity_of() {
  if constexpr (goes_by_field<Op, Type>) {
    return identity_of_fields<typename Type::bits>(steps_of<Op, Type>{});
  } else if constexpr (Type::is_vector) {
    typename Type::value elements;
    ATOMSMITH_DETAIL_UNROLLED
    for (int index = 0; index < Type::element_count; ++index) {
      elements.items[index] = identity_of<Op, typename Type::element, Whole>();
    }
    return Type::encode(elements);
  } else {
    return Type::encode(formula<Op>::template identity<Whole::id, typename Type::value>());
  }
}

}  // namespace atomsmith::detail
