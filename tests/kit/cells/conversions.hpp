// The few things that the checks have to ask the library, because only the spec defines them.
#pragma once

#include <type_traits>

#include "cells/table.hpp"
#include "harness/library.hpp"

namespace suite {

/// The declared identity, of one element if the type is a vector.
template <class Op, class T>
Bits declared_identity() {
  return bits_of(as::detail::identity_of<Op, as::detail::planned_type<Op, T>>());
}

template <class Pair>
Bits pack_indexed(Indexed pair) {
  using Value = decltype(Pair().value());
  using Index = decltype(Pair().index());
  return bits_of(Pair(static_cast<Value>(pair.value), static_cast<Index>(pair.index)));
}

template <class Pair>
Indexed unpack_indexed(Bits bits) {
  const auto pair = from_bits<Pair>(bits);
  return {pair.value(), pair.index()};
}

template <class SpecType>
Bits pack_custom(Indexed number) {
  using Value = typename SpecType::value;
  // Converting a negative double straight to an unsigned type is undefined.
  using Between = std::conditional_t<std::is_floating_point_v<Value>, double, std::int64_t>;
  return bits_of(SpecType::encode(static_cast<Value>(static_cast<Between>(number.value))));
}

template <class SpecType>
Indexed unpack_custom(Bits bits) {
  return {static_cast<double>(SpecType::decode(from_bits<typename SpecType::bits>(bits))), 0};
}

}  // namespace suite
