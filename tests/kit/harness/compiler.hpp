// What lets one source be compiled for every platform.
#pragma once

#include <type_traits>

// From the platform's folder, as platforms/meson.build explains.
#include "dialect.hpp"

#if !defined(__SIZEOF_INT128__) && !defined(SUITE_NO_INT128)
#define SUITE_NO_INT128
#endif
#ifdef SUITE_NO_INT128
#include "harness/wide_integer.hpp"
#endif

namespace suite {

/// The bytes of any value of up to 16 bytes, with zeros above them.
#ifndef SUITE_NO_INT128
using Bits = __uint128_t;
#else
using Bits = WideInteger;
#endif

/// Keeps a parameter out of template deduction, or makes an array's type one word.
template <class T>
using Same = typename std::enable_if<true, T>::type;

template <class T>
SUITE_HOST_DEVICE Bits bits_of(const T& value) {
  static_assert(sizeof(T) <= sizeof(Bits));
  Bits bits = 0;
  __builtin_memcpy(static_cast<void*>(&bits), &value, sizeof(T));
  return bits;
}

template <class T>
SUITE_HOST_DEVICE T from_bits(Bits bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

}  // namespace suite
