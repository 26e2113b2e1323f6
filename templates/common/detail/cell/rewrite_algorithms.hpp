// The ways in which one operation is carried out by the instructions of another. Each takes its steps
// from the plan, as template arguments, and says whether they fetch the old value even for a reduction.
#pragma once

#include "../plan/steps.hpp"
#include "retry.hpp"

namespace atomsmith::detail {

template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN Bits update(Bits* cell, Bits operand);
template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN Bits follow_route(Bits* cell, Bits operand);

/// Another operation on the same type.
template <class Step>
struct substitute_algorithm {
  static constexpr bool always_fetches = false;

  template <class Backend, class Op, class Type, class Call, class Bits>
  static ATOMSMITH_DETAIL_FN Bits apply(Bits* cell, Bits operand) {
    return update<Backend, step_op<Step, Op>, step_type<Step, Type>, step_call<Step, Call>>(cell, operand);
  }
};

/// For a whole warp that is on one word.
template <class Backend, class Op>
ATOMSMITH_DETAIL_OUT_OF_LINE bits32 fold_warp(bits32 operand) {
  return total_in_last_lane<Backend, Op, unsigned_type<bits32>>(operand);
}

/// The same operation on the aligned word, with the identity in the bytes around the cell.
template <class Step>
struct word_algorithm {
  static constexpr bool always_fetches = false;

  template <class Backend, class OwnOp, class Type, class Call, class Bits>
  static ATOMSMITH_DETAIL_FN Bits apply(Bits* cell, Bits operand) {
    using Op = step_op<Step, OwnOp>;
    using word = step_type<Step, Type>;
    using on_word = word_call<step_call<Step, Call>, Bits, bits32>;
    const field<Bits, bits32> part(cell);
    bits32* const address = part.word(cell);
    const bits32 widened = part.put(identity_of<Op, word>(), operand);
    if constexpr (has_lanes<Backend> && Call::form == form_id::store && !Call::contended && can_fold<Op, word, Call>) {
      // Many threads often raise one flag. A whole warp on one word is cheap to notice, and needs no loop.
      using lanes = typename Backend::lanes;
      const auto all = lane_set<Backend>::whole();
      const size_t key = address_key<Backend>(address);
      if (all.is_whole_warp_running() && !all.any(all.broadcast(key, 0) != key)) {
        const bits32 total = fold_warp<Backend, Op>(widened);
        all.sync();
        if (lanes::self() == lanes::width() - 1) update<Backend, Op, word, on_word>(address, total);
        all.sync();
        return {};
      }
    }
    return part.get(update<Backend, Op, word, on_word>(address, widened));
  }
};

/// For a site that also holds the code for the stack. At any other, the call would cost a combiner a fifth of its
/// speed.
template <class Algorithm, class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_OUT_OF_LINE Bits finish_on_nan(Bits* cell, Bits old, Bits operand, bool negative) {
  return Algorithm::template finish<Backend, Op, Type, Call>(cell, old, operand, negative);
}

/// Float minimum or maximum. Non-negative floats sort as signed integers do, and negative ones as
/// unsigned integers do in reverse, so the operand's sign picks the instruction.
///
/// That replaces a NaN of one sign, as it should, and leaves a NaN of the other sign untouched. In that
/// case nothing has happened yet, and a retry loop does the work.
template <class NonNegative, class Negative>
struct sign_split_algorithm {
  static constexpr bool always_fetches = true;

  template <class Backend, class Op, class Type, class Call, class Bits>
  static ATOMSMITH_DETAIL_FN Bits apply(Bits* cell, Bits operand) {
    using signed_op = step_op<NonNegative, Op>;
    using as_signed = step_type<NonNegative, Type>;
    using unsigned_op = step_op<Negative, Op>;
    using as_unsigned = step_type<Negative, Type>;
    const bool negative = (operand & format<typename Type::value>::sign) != 0;
    const Bits old = negative
                         ? follow_route<Backend, unsigned_op, as_unsigned, step_call<Negative, Call>>(cell, operand)
                         : follow_route<Backend, signed_op, as_signed, step_call<NonNegative, Call>>(cell, operand);
    if constexpr (Call::space == space_id::anywhere) {
      if (ATOMSMITH_DETAIL_LIKELY(!is_nan(Type::decode(old)))) return old;
      return detail::finish_on_nan<sign_split_algorithm, Backend, Op, Type, Call>(cell, old, operand, negative);
    } else {
      return finish<Backend, Op, Type, Call>(cell, old, operand, negative);
    }
  }

  template <class Backend, class Op, class Type, class Call, class Bits>
  static ATOMSMITH_DETAIL_FN Bits finish(Bits* cell, Bits old, Bits operand, bool negative) {
    if (!is_nan(Type::decode(old)) || is_nan(Type::decode(operand))) return old;
    const Bits stored = negative ? result_of<step_op<Negative, Op>, step_type<Negative, Type>>(old, operand)
                                 : result_of<step_op<NonNegative, Op>, step_type<NonNegative, Type>>(old, operand);
    if (stored != old) return old;
    // One success removes the NaN, and a value that is no worse stays, so a simple loop is enough.
    return retry_alone<Backend, Op, Type, Call>(cell, old, operand);
  }
};

/// Updates each component by itself, which only the forms `store` and `element` allow.
template <class Step>
struct components_algorithm {
  static constexpr bool always_fetches = false;

  template <class Backend, class Op, class Type, class Call, class Bits>
  static ATOMSMITH_DETAIL_FN Bits apply(Bits* cell, Bits operand) {
    using element = step_type<Step, Type>;
    auto* const cells = reinterpret_cast<typename element::bits*>(cell);
    using own = step_call<Step, Call>;
    using on_element = choose_t<Call::form == form_id::element, typename own::template with_form<form_id::fetch>, own>;
    auto parts = detail::bit_cast<array<typename element::bits, Type::element_count>>(operand);
    ATOMSMITH_DETAIL_UNROLLED
    for (int index = 0; index < Type::element_count; ++index) {
      parts[index] = update<Backend, step_op<Step, Op>, element, on_element>(cells + index, parts[index]);
    }
    return Call::form == form_id::element ? detail::bit_cast<Bits>(parts) : Bits{};
  }
};

}  // namespace atomsmith::detail
