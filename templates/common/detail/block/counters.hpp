// The library's own counters, which must work with a spec that leaves out their operation.
#pragma once

#include "../api/functions.hpp"
#include "../api/queries.hpp"

namespace atomsmith::detail {

/// Adds to a counter, and gives its old value.
template <class Add = known::add, class... Tags>
ATOMSMITH_DETAIL_FN unsigned count_up(unsigned* counter, unsigned by, Tags... tags) {
  if constexpr (is_supported_v<Add, unsigned>) return ::atomsmith::fetch_op<Add>(counter, by, order::relaxed, tags...);
  else return ::atomsmith::fetch_update(counter, [by](unsigned old) { return old + by; }, order::relaxed, tags...);
}

/// Raises a word in global memory to `least`.
template <class Max = known::max>
ATOMSMITH_DETAIL_FN void raise_to(bits64* word, bits64 least) {
  if constexpr (is_supported_v<Max, bits64>) {
    ::atomsmith::store_op<Max>(word, least, order::relaxed, scope::device, space::global);
  } else {
    const auto raised = [least](bits64 old) { return old > least ? old : least; };
    ::atomsmith::fetch_update(word, raised, order::relaxed, scope::device, space::global);
  }
}

}  // namespace atomsmith::detail
