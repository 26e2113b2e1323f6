// The lowering of a call on any type, also on one that is not a single cell.
#pragma once

#include "evaluate.hpp"
#include "route.hpp"

namespace atomsmith::detail {

/// Whether only a lock makes the call atomic, on any target.
template <class Op, class Type, form_id Form>
inline constexpr bool needs_lock = is_whole_value<Type> && !is_cell_size<sizeof(typename Type::value)> &&
                                   !(goes_by_field<Op, Type> && Form != form_id::fetch);

template <class Target, class Call, class... Steps>
ATOMSMITH_DETAIL_CONSTEXPR lowering slowest_field(field_steps<Steps...>) {
  const lowering each[] = {route_of<Target, typename Steps::operation, planned_field<Steps>, Call>().kind...};
  lowering slowest = lowering::rewrite;
  for (const lowering kind : each) slowest = kind > slowest ? kind : slowest;
  return slowest;
}

template <class Target, class Op, class Type, class Call>
ATOMSMITH_DETAIL_CONSTEXPR lowering lowering_of() {
  if constexpr (needs_lock<Op, Type, Call::form>) {
    return lowering::locked;
  } else if constexpr (goes_by_field<Op, Type> && Call::form != form_id::fetch) {
    return slowest_field<Target, Call>(steps_of<Op, Type>{});
  } else {
    return route_of<Target, Op, Type, Call>().kind;
  }
}

}  // namespace atomsmith::detail
