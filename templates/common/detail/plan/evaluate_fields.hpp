// Applies the operations of a struct's fields to its bits, one element at a time.
#pragma once

#include "evaluate.hpp"

namespace atomsmith::detail {

/// A struct's bits as an array of the elements of one field.
template <class Step, class Bits>
struct field_view {
  using element = typename Step::type::bits;
  static constexpr int first = Step::offset / int{sizeof(element)};

  array<element, sizeof(Bits) / sizeof(element)> elements;

  ATOMSMITH_DETAIL_FN explicit field_view(const Bits& whole) : elements(detail::bit_cast<decltype(elements)>(whole)) {}
  ATOMSMITH_DETAIL_FN Bits whole() const { return detail::bit_cast<Bits>(elements); }

  /// Calls `visit(index)` for each element of the field. A short array is unrolled, so that it stays in registers.
  template <class Visitor>
  static ATOMSMITH_DETAIL_FN void for_each(Visitor visit) {
    if constexpr (Step::count <= 16) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int index = first; index < first + Step::count; ++index) visit(index);
    } else {
      ATOMSMITH_DETAIL_ROLLED
      for (int index = first; index < first + Step::count; ++index) visit(index);
    }
  }
};

template <class Step, class Bits>
ATOMSMITH_DETAIL_FN Bits evaluate_field(const Bits& old, const Bits& operand) {
  field_view<Step, Bits> left(old);
  const field_view<Step, Bits> right(operand);
  left.for_each([&](int index) ATOMSMITH_DETAIL_INLINED {
    left.elements[index] =
        evaluate<formula<typename Step::operation>, planned_field<Step>>(left.elements[index], right.elements[index]);
  });
  return left.whole();
}

template <class Bits, class... Steps>
ATOMSMITH_DETAIL_FN Bits evaluate_fields(field_steps<Steps...>, Bits old, const Bits& operand) {
  ((old = detail::evaluate_field<Steps>(old, operand)), ...);
  return old;
}

template <class Step, class Bits>
ATOMSMITH_DETAIL_FN Bits with_identity(const Bits& whole) {
  field_view<Step, Bits> view(whole);
  view.for_each([&](int index) ATOMSMITH_DETAIL_INLINED {
    view.elements[index] = identity_of<typename Step::operation, planned_field<Step>>();
  });
  return view.whole();
}

/// Its padding is zero.
template <class Bits, class... Steps>
ATOMSMITH_DETAIL_FN Bits identity_of_fields(field_steps<Steps...>) {
  Bits whole{};
  ((whole = detail::with_identity<Steps>(whole)), ...);
  return whole;
}

}  // namespace atomsmith::detail
