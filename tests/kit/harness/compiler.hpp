// What lets one source be compiled for every platform.
#pragma once

// From the platform's folder, as platforms/meson.build explains.
#include "dialect.hpp"

namespace suite {

/// The bytes of any value of up to 16 bytes, with zeros above them.
using Bits = __uint128_t;

template <class T>
SUITE_HOST_DEVICE Bits bits_of(const T& value) {
  static_assert(sizeof(T) <= sizeof(Bits));
  Bits bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <class T>
SUITE_HOST_DEVICE T from_bits(Bits bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

}  // namespace suite
