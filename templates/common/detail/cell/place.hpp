// A place is an object together with the way to reach it atomically. Each kind of place has `load`,
// `store`, `exchange`, `compare_exchange`, `fetch_update` and `modify`. This one is the lock-free kind.
#pragma once

#include "../plan/evaluate_fields.hpp"
#include "padding.hpp"
#include "unknown_space.hpp"
#include "update.hpp"

namespace atomsmith::detail {

/// Never inlined, so that a stack trace gives the reason.
template <class Backend>
ATOMSMITH_DETAIL_OUT_OF_LINE void atomic_object_is_not_aligned_to_its_size() {
  Backend::trap();
}

// The long or rare paths of `modify`, kept out of the call site. They take a pointer and bits, since clang passes a
// class through memory.

template <class Place, class Op, class Type, class Call, class T, class Bits>
ATOMSMITH_DETAIL_OUT_OF_LINE auto modify_elsewhere(T* object, Bits operand) {
  [[maybe_unused]] const T old = Place{object}.template modify_anywhere<Op, Type, Call>(operand);
  if constexpr (Call::form != form_id::store) return detail::bit_cast<Bits>(old);
}

template <class Place, class Op, class Type, class T, class Bits>
ATOMSMITH_DETAIL_OUT_OF_LINE_IF_CHEAP Bits modify_on_stack(T* object, Bits operand) {
  return detail::bit_cast<Bits>(Place::template modify_unshared<Op, Type>(object, operand));
}

template <class Bits>
struct comparison {
  Bits seen;
  bool swapped;
};

/// `Alignment` is what the object is known to have. It may be followed by spare bytes up to a cell's size.
template <class T, size_t Alignment = alignof(T), class Backend = backend>
struct direct_place {
  using value_type = T;
  using bits = bits_t<sizeof(T)>;

  T* object;

  template <class Call> static constexpr bool sorts = must_sort<Backend, Call>;

  /// `ReadOnly` memory rules out a load that is a compare-exchange.
  template <class Call, bool ReadOnly = false>
  ATOMSMITH_DETAIL_FN T load() const {
    if constexpr (sorts<Call>) {
      if (!is_sorted()) return load<unsorted<Call>, ReadOnly>();
    }
    if (on_stack<Call>()) return detail::read(object);
    if constexpr (ReadOnly && is_available<Backend, bits> && !has_instruction<Backend, op::load, bits, Call>) {
      Backend::refuse_const_load();
    }
    return detail::bit_cast<T>(load_bits<Backend, Call>(cell()));
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN void store(const T& value) const {
    if constexpr (has_instruction<Backend, op::store, bits, Call>) {
      if constexpr (sorts<Call>) {
        if (!is_sorted()) return store<unsorted<Call>>(value);
      }
      if (on_stack<Call>()) detail::write(object, value);
      else run_primitive<Backend, op::store, Call>(cell(), detail::bit_cast<bits>(value));
    } else {
      exchange<Call>(value);
    }
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN T exchange(const T& value) const {
    return modify<op::exchange, unsigned_type<bits>, Call>(detail::bit_cast<bits>(value));
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN bool compare_exchange(T& expected, const T& desired) const {
    // Once the swap has succeeded, `expected` may belong to another thread.
    const auto outcome = compare<Call>(detail::bit_cast<bits>(expected), detail::bit_cast<bits>(desired));
    if (!outcome.swapped) report(expected, detail::bit_cast<T>(outcome.seen));
    return outcome.swapped;
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN comparison<bits> compare(bits expected, bits desired) const {
    if constexpr (sorts<Call>) {
      // The compiler loses sight of a flag that comes down two paths.
      const bits seen =
          (is_sorted() ? compare_here<Call>(expected, desired) : compare_here<unsorted<Call>>(expected, desired)).seen;
      return {seen, same_cell(seen, expected)};
    } else {
      return compare_here<Call>(expected, desired);
    }
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN comparison<bits> compare_here(bits expected, bits desired) const {
    if (on_stack<Call>()) {
      const auto seen = detail::bit_cast<bits>(detail::read(object));
      const bool same = same_cell(seen, expected);
      if (same) detail::write(object, detail::bit_cast<T>(desired));
      return {seen, same};
    }
    bool swapped;
    if constexpr (has_no_padding_v<T> && sizeof(T) == sizeof(word_t<Backend, bits>)) {
      swapped = swap_word<Backend, Call>(cell(), expected, desired);
    } else {
      swapped = swap_masked<Backend, Call>(cell(), expected, desired, value_mask<bits, T>());
    }
    return {expected, swapped};
  }

  template <class Call, class Function>
  ATOMSMITH_DETAIL_FN T fetch_update(Function& function) const {
    if constexpr (sorts<Call>) {
      if (!is_sorted()) return fetch_update<unsorted<Call>>(function);
    }
    if (on_stack<Call>()) {
      const T old = detail::read(object);
      detail::write(object, detail::invoke(function, old));
      return old;
    }
    const function_change<T, bits, Function> change{detail::address_of(function)};
    return detail::bit_cast<T>(detail::retry<Backend, Call>(cell(), change));
  }

  /// A reduction that goes by field needs no cell of the whole, so `T` may then have any size.
  template <class Op, class Type, class Call,
            require_t<goes_by_field<Op, Type> && Call::form == form_id::store>* = nullptr>
  ATOMSMITH_DETAIL_FN T modify(const typename Type::bits& operand) const {
    modify_fields<Call>(steps_of<Op, Type>{}, operand);
    return detail::bit_cast<T>(operand);
  }

  template <class Call, class... Steps, class Bits>
  ATOMSMITH_DETAIL_FN void modify_fields(field_steps<Steps...>, const Bits& operand) const {
    (modify_field<Call, Steps>(field_view<Steps, Bits>(operand)), ...);
  }

  template <class Call, class Step, class View>
  ATOMSMITH_DETAIL_FN void modify_field(const View& operands) const {
    using element = typename View::element;
    auto* const cells = static_cast<element*>(static_cast<void*>(object));
    View::for_each([&](int index) ATOMSMITH_DETAIL_INLINED {
      const direct_place<element, alignof(element), Backend> part{cells + index};
      part.template modify<typename Step::operation, planned_field<Step>, Call>(operands.elements[index]);
    });
  }

  /// `IsSorted` promises that the object is in global or shared memory.
  template <class Op, class Type, class Call, bool IsSorted = false,
            require_t<!(goes_by_field<Op, Type> && Call::form == form_id::store)>* = nullptr>
  ATOMSMITH_DETAIL_FN T modify(bits operand) const {
    if constexpr (sorts<Call> && !IsSorted) {
      constexpr unknown_space treatment = for_unknown_space<Backend, Op, Type, Call>();
      if constexpr (treatment == unknown_space::generic) {
        if (!is_sorted()) return modify<Op, Type, unsorted<Call>>(operand);
      } else if (treatment == unknown_space::call ? !is_sorted() : is_elsewhere()) {
        bits old{};
        if constexpr (Call::form == form_id::store) {
          detail::modify_elsewhere<direct_place, Op, Type, Call>(object, operand);
        } else {
          old = detail::modify_elsewhere<direct_place, Op, Type, Call>(object, operand);
        }
        return detail::bit_cast<T>(old);
      }
    }
    constexpr route way = route_of<typename Backend::target, Op, Type, Call>();
    if (on_stack<Call>()) {
      if constexpr (way.kind == lowering::native) return modify_unshared<Op, Type>(object, operand);
      else return detail::bit_cast<T>(detail::modify_on_stack<direct_place, Op, Type>(object, operand));
    }
    // Components that are updated one by one need only their own alignment.
    constexpr bool apart = Type::element_count > 1 && Call::form == form_id::store && way.by == mechanism::rewrite;
    return detail::bit_cast<T>(update<Backend, Op, Type, Call>(cell<apart>(), operand));
  }

  template <class Op, class Type, class Call>
  ATOMSMITH_DETAIL_FN T modify_anywhere(bits operand) const {
    if constexpr (for_unknown_space<Backend, Op, Type, Call>() == unknown_space::call &&
                  gains_from_sorting<Backend, Op, Type, Call>()) {
      if (!is_elsewhere()) return modify<Op, Type, Call, true>(operand);
    }
    return modify<Op, Type, unsorted<Call>>(operand);
  }

  /// Assigns where it can: `write` takes the address, which keeps a small class on a GPU's stack.
  static ATOMSMITH_DETAIL_FN void report(T& expected, const T& seen) {
    if constexpr (__is_trivially_assignable(T&, const T&)) expected = seen;
    else detail::write(detail::address_of(expected), seen);
  }

  static ATOMSMITH_DETAIL_FN bool same_cell(bits a, bits b) {
    const auto mask = value_mask<bits, T>();
    return same_bits(static_cast<bits>(a & mask), static_cast<bits>(b & mask));
  }

  template <class Op, class Type>
  static ATOMSMITH_DETAIL_FN T modify_unshared(T* address, typename Type::bits operand) {
    const T old = detail::read(address);
    detail::write(address,
                  detail::bit_cast<T>(result_of<Op, Type>(detail::bit_cast<typename Type::bits>(old), operand)));
    return old;
  }

  /// Whether it costs nothing to tell global from shared memory. At run time, a test takes as long as a shared access.
  ATOMSMITH_DETAIL_FN bool is_sorted() const {
    const bool known = Backend::knows_space(object), elsewhere = is_elsewhere();
    return known && !elsewhere;
  }

  /// Such an address is on the stack, or in another block's shared memory.
  ATOMSMITH_DETAIL_FN bool is_elsewhere() const {
    const bool global = Backend::is_global(object), shared = Backend::is_shared(object);
    return !global && !shared;
  }

  /// GPUs have no atomics for the stack, and need none: no other thread can reach it.
  template <class Call>
  ATOMSMITH_DETAIL_FN bool on_stack() const {
    constexpr space_id untested = Backend::sorts_addresses ? space_id::anywhere : space_id::generic;
    if constexpr (Call::space == untested) return Backend::is_private(object);
    else return false;
  }

  template <bool AnyAlignment = false>
  ATOMSMITH_DETAIL_FN bits* cell() const {
    if constexpr (Alignment < sizeof(bits) && !AnyAlignment) {
      if (detail::address_value(object) % sizeof(bits) != 0) atomic_object_is_not_aligned_to_its_size<Backend>();
    }
    auto* const address = static_cast<bits*>(static_cast<void*>(object));
    return sizeof(bits) < sizeof(bits32) ? Backend::opaque(address) : address;
  }
};

}  // namespace atomsmith::detail
