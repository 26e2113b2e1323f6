// Conversions between the spec's floating-point types. They go by the spec's `decode` and `encode`, since a build may
// turn off those of the vendors' 16-bit classes.
#pragma once

#include "types.hpp"

namespace atomsmith::detail {

template <class Wide, class Narrow>
ATOMSMITH_DETAIL_CONSTEXPR bool holds_all_of() {
  if constexpr (is_same<Wide, Narrow>) {
    return true;
  } else if constexpr (Wide::is_vector && Narrow::is_vector) {
    return Wide::element_count == Narrow::element_count &&
           holds_all_of<typename Wide::element, typename Narrow::element>();
  } else {
    using wide = typename Wide::value;
    using narrow = typename Narrow::value;
    constexpr bool is_native_float = is_float<wide> && !Wide::is_encoded;
    return is_native_float && is_float<narrow> && sizeof(wide) >= sizeof(narrow);
  }
}

template <class To, class From>
ATOMSMITH_DETAIL_FN typename To::bits convert(typename From::bits bits) {
  if constexpr (is_same<To, From>) {
    return bits;
  } else if constexpr (To::is_vector) {
    const auto given = From::decode(bits);
    typename To::value elements;
    ATOMSMITH_DETAIL_UNROLLED
    for (int index = 0; index < To::element_count; ++index) {
      elements[index] = convert<typename To::element, typename From::element>(given[index]);
    }
    return To::encode(elements);
  } else {
    return To::encode(static_cast<typename To::value>(From::decode(bits)));
  }
}

}  // namespace atomsmith::detail
