// The plan, as constants. They are the same in every compiler pass.
#pragma once

#include "../backends/targets.hpp"
#include "../plan/lowering_of.hpp"
#include "options.hpp"

namespace atomsmith {
namespace detail {

template <class Op>
inline constexpr bool is_primitive =
    is_same<Op, op::load> || is_same<Op, op::store> || is_same<Op, op::exchange> || is_same<Op, op::compare_exchange>;

template <class Op, class T, class Target, class... Options>
ATOMSMITH_DETAIL_CONSTEXPR lowering find_lowering() {
  constexpr bool reduces = chosen<family::form, Options...>(form_id::fetch) == form_id::reduce;
  using asked = amended_t<default_call<reduces ? thread_scope_device : thread_scope_system>, Options...>;
  if constexpr (!is_primitive<Op>) {
    if constexpr (has_formula<Op, type_for<Op, T>>()) return lowering_of<Target, Op, planned_type<Op, T>, asked>();
    else return lowering::unavailable;
  } else if constexpr (!is_copyable<T>) {
    return lowering::unavailable;
  } else if constexpr (!is_cell_size<sizeof(T)>) {
    return lowering::locked;
  } else {
    return route_of<Target, Op, unsigned_type<T>, asked>().kind;
  }
}

}  // namespace detail

/// Whether the operation exists for `T`, on the targets that `T` is not too wide for.
template <class Op, class T>
inline constexpr bool is_supported_v = detail::is_primitive<Op> ? detail::is_copyable<detail::bare_t<T>>
                                                                : detail::has_formula<Op, detail::type_for<Op, T>>();

/// How a call is carried out on a target. `Options` are the types of its tags, and `form::store_t` or
/// `form::reduce_t` asks about that form. Without a space, it is the slower of the lowerings for global and shared
/// memory. A size that is no power of two is `locked`, as for `atomic_ref`; `atomic<T>` would widen it.
template <class Op, class T, class Target, class... Options>
inline constexpr lowering lowering_v = detail::find_lowering<Op, detail::bare_t<T>, Target, Options...>();

/// Whether that call is one instruction, besides the fences that its order needs.
template <class Op, class T, class Target, class... Options>
inline constexpr bool is_native_v = lowering_v<Op, T, Target, Options...> == lowering::native;

}  // namespace atomsmith
