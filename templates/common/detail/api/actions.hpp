// What each public function does to a place. `with` resolves the options, and gives an action its `Call`.
#pragma once

#include "../cell/place.hpp"
#include "../cell/volatile_place.hpp"
#include "constant_evaluation.hpp"
#include "options.hpp"
#include "refusals.hpp"

namespace atomsmith::detail {

template <class T> using place_for = volatile_if<is_volatile<T>, direct_place<bare_t<T>>>;

/// `Reduction` is the operation, if the place is only for a reduction with it.
template <class Reduction, class T>
ATOMSMITH_DETAIL_FN constexpr void require_place() {
  static_assert(is_copyable<T>, "an atomic object must be trivially copyable");
  if constexpr (!is_cell_size<sizeof(T)> && !goes_by_field<Reduction, type_of<T>>) refuse_size<Reduction, T>();
}

template <class Reduction = void, class T>
ATOMSMITH_DETAIL_FN constexpr place_for<T> place_of(T* address) {
  require_place<Reduction, bare_t<T>>();
  return place_for<T>{direct_place<bare_t<T>>{const_cast<bare_t<T>*>(address)}};
}

template <class Reduction = void, class T>
ATOMSMITH_DETAIL_FN constexpr place_for<T> writable_place_of(T* address) {
  static_assert(!is_const<T>, "a const object can be loaded and waited on, but not modified");
  return detail::place_of<Reduction>(address);
}

/// Stops the build if this pass cannot call an operation in plain C++.
template <class Op, class T>
ATOMSMITH_DETAIL_FN void require_operation() {
  backend::require_callable<operands_of<T>, Op>();
  if constexpr (declares_identity<Op>) backend::require_callable<no_operands, Op>();
}

template <bool ReadOnly, class Call = void>
struct loading {
  static constexpr access kind = access::read;
  template <class Other> using with_call = loading<ReadOnly, Other>;

  template <class Place>
  ATOMSMITH_DETAIL_FN constexpr auto operator()(Place place) const {
    if constexpr (constant::can_hold<typename Place::value_type>) {
      if (__builtin_is_constant_evaluated()) return constant::load(place);
    }
    return place.template load<call_on<Place, Call>, ReadOnly>();
  }
};

template <class Call = void>
struct storing {
  static constexpr access kind = access::write;
  template <class Other> using with_call = storing<Other>;

  template <class Place, class T>
  ATOMSMITH_DETAIL_FN constexpr void operator()(Place place, const T& value) const {
    if constexpr (constant::can_hold<T>) {
      if (__builtin_is_constant_evaluated()) return void(constant::exchange(place, value));
    }
    place.template store<call_on<Place, Call>>(value);
  }
};

template <class Call = void>
struct exchanging {
  static constexpr access kind = access::read_write;
  template <class Other> using with_call = exchanging<Other>;

  template <class Place, class T>
  ATOMSMITH_DETAIL_FN constexpr T operator()(Place place, const T& value) const {
    if constexpr (constant::can_hold<T>) {
      if (__builtin_is_constant_evaluated()) return constant::exchange(place, value);
    }
    return place.template exchange<call_on<Place, Call>>(value);
  }
};

template <class Call = void>
struct comparing {
  static constexpr access kind = access::compare;
  template <class Other> using with_call = comparing<Other>;

  template <class Place, class T>
  ATOMSMITH_DETAIL_FN constexpr bool operator()(Place place, T& expected, const T& desired) const {
    if constexpr (constant::can_hold<T>) {
      if (__builtin_is_constant_evaluated()) return constant::compare_exchange(place, expected, desired);
    }
    return place.template compare_exchange<call_on<Place, Call>>(expected, desired);
  }
};

template <class Call = void>
struct updating {
  static constexpr access kind = access::read_write;
  template <class Other> using with_call = updating<Other>;

  template <class Place, class Function>
  ATOMSMITH_DETAIL_FN auto operator()(Place place, Function& function) const {
    backend::require_callable<typename Place::value_type, Function>();
    return place.template fetch_update<call_on<Place, Call>>(function);
  }
};

template <class Call = void>
struct fencing {
  static constexpr access kind = access::read_write;
  template <class Other> using with_call = fencing<Other>;

  ATOMSMITH_DETAIL_FN constexpr void operator()() const {
    if (!__builtin_is_constant_evaluated()) backend::fence<Call::order, Call::scope>();
  }
};

// Classes, because every signature that names an alias pays for its whole definition at each include.
template <class T> struct difference : choose<is_pointer<bare_t<T>>, ptrdiff_t, bare_t<T>> {};
template <class Op, class T> struct operand_of : choose_t<formula<Op>::offsets_pointers, difference<T>, bare<T>> {};
template <class T> using difference_t = typename difference<T>::type;
template <class Op, class T> using operand_t = typename operand_of<Op, T>::type;

/// `old_elements` is `old_value`, except that a vector is atomic only element by element.
enum class returns { old_value, old_elements, new_value, nothing };

template <class Op, returns Returns, class Call = void>
struct modifying {
  static constexpr access kind = Returns == returns::nothing ? access::write : access::read_write;
  template <class Other> using with_call = modifying<Op, Returns, Other>;

  template <class Place, class Operand>
  ATOMSMITH_DETAIL_FN constexpr auto operator()(Place place, const Operand& operand) const {
    using T = typename Place::value_type;
    if constexpr (!has_formula<Op, type_for<Op, T>>()) {
      refuse_operation<Op, T>();
      return detail::read(place.object);
    } else {
      if constexpr (formula<Op>::is_plain) require_operation<Op, T>();
      using type = planned_type<Op, T>;
      if constexpr (constant::can_hold<T> && sizeof(Operand) == sizeof(typename type::bits)) {
        if (__builtin_is_constant_evaluated()) return in_constant(place, operand);
      }
      using call = call_on<Place, Call>;
      const auto bits = to_operand<T, typename type::bits>(operand);
      if constexpr (Returns == returns::nothing) {
        place.template modify<Op, type, typename call::template with_form<form_id::store>>(bits);
      } else if constexpr (Returns == returns::old_elements && type::is_vector) {
        return place.template modify<Op, type, typename call::template with_form<form_id::element>>(bits);
      } else if constexpr (Returns != returns::new_value) {
        return place.template modify<Op, type, call>(bits);
      } else {
        const auto old = detail::bit_cast<typename type::bits>(place.template modify<Op, type, call>(bits));
        return detail::bit_cast<T>(result_of<Op, type>(old, bits));
      }
    }
  }

  template <class Place, class Operand>
  static ATOMSMITH_DETAIL_FN constexpr auto in_constant(Place place, const Operand& operand) {
    const auto next = constant::result<Op>(constant::load(place), operand);
    [[maybe_unused]] const auto old = constant::exchange(place, next);
    if constexpr (Returns != returns::nothing) return Returns == returns::new_value ? next : old;
  }

  template <class T, class Bits, class Operand>
  static ATOMSMITH_DETAIL_FN Bits to_operand(const Operand& operand) {
    if constexpr (is_same<T, Operand>) return detail::bit_cast<Bits>(operand);
    else return static_cast<Bits>(operand) * sizeof(*T{});
  }
};

template <class Op> using fetching_old = modifying<Op, returns::old_value>;
template <class Op> using fetching_elements = modifying<Op, returns::old_elements>;
template <class Op> using fetching_new = modifying<Op, returns::new_value>;
template <class Op> using fetching_nothing = modifying<Op, returns::nothing>;

/// The action of `reduce_*`: a relaxed `store_*` with the policies that are never much slower.
template <class Op, class Defaults = default_call<thread_scope_device>, class... Options>
ATOMSMITH_DETAIL_FN constexpr auto reduction(Options...) {
  using relaxed = typename Defaults::template with_order<memory_order::relaxed>;
  using checked = resolved<access::write, relaxed, Options...>;
  using asked = typename checked::asked;
  static_assert(asked::order == memory_order::relaxed && checked::run_time == 0,
                "reduce_* is always relaxed; for an order, use store_* with policy::contended");
  using eager = typename asked::template with_policies<asked::policies | contended_bit | read_cached_bit>;
  return modifying<Op, returns::nothing, eager>{};
}

}  // namespace atomsmith::detail
