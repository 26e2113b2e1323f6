// What a call site holds if its back end sorts addresses, and the compiler cannot tell where this one points.
#pragma once

#include "rewrites.hpp"

namespace atomsmith::detail {

/// Whether code that is told the cell's space beats generic instructions.
template <class Backend, class Op, class Type, class Call>
ATOMSMITH_DETAIL_CONSTEXPR bool gains_from_sorting() {
  constexpr route way = route_in<typename Backend::target, Op, Type, Call>(space_id::global);
  if (!(way == route_in<typename Backend::target, Op, Type, Call>(space_id::shared))) return true;
  // Lanes need not combine for shared memory's instructions.
  if (Call::contended && way.kind == lowering::native) return true;
  // There is no generic reduction.
  constexpr bool reduces = Call::form != form_id::fetch;
  if constexpr (way.by == mechanism::rewrite) {
    return reduces && !rewrite<static_cast<rewrite_id>(way.index)>::always_fetches;
  } else {
    return reduces && way.by == mechanism::instruction;
  }
}

enum class unknown_space {
  /// A test for the stack, and generic instructions.
  generic,
  /// Tests, and an instruction for each kind of memory. Only in line can the compiler combine a warp's updates to it.
  sorted,
  /// One call, since the code for each kind of memory is long. It is about as fast.
  call,
};

template <class Backend, class Op, class Type, class Call>
ATOMSMITH_DETAIL_CONSTEXPR unknown_space for_unknown_space() {
  if (Call::contended) return unknown_space::call;
  if (!gains_from_sorting<Backend, Op, Type, Call>()) return unknown_space::generic;
  const bool retries = route_in<typename Backend::target, Op, Type, Call>(space_id::shared).by == mechanism::retry;
  return retries ? unknown_space::call : unknown_space::sorted;
}

}  // namespace atomsmith::detail
