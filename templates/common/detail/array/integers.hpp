// Arithmetic on sizes and words.
#pragma once

#include "../base/bits.hpp"

namespace atomsmith::detail::scatter {

ATOMSMITH_DETAIL_FN size_t divided_up(size_t total, size_t part) { return total / part + (total % part != 0 ? 1 : 0); }

template <class T>
ATOMSMITH_DETAIL_CONSTEXPR T least(T one, T other) {
  return other < one ? other : one;
}

template <class T>
ATOMSMITH_DETAIL_CONSTEXPR T most(T one, T other) {
  return one < other ? other : one;
}

/// Where part number `part` of so many even `parts` of `total` starts.
ATOMSMITH_DETAIL_FN size_t start_of(size_t part, size_t parts, size_t total) {
  return total / parts * part + least(part, total % parts);
}

ATOMSMITH_DETAIL_FN int bit_length(bits64 value) {
#ifdef ATOMSMITH_DETAIL_LEADING_ZEROS
  return value == 0 ? 0 : 64 - ATOMSMITH_DETAIL_LEADING_ZEROS(value);
#else
  int length = 0;
  while (length < 64 && value >> length != 0) ++length;
  return length;
#endif
}

/// `value` times two to the `power`, without the bits that leave the word.
ATOMSMITH_DETAIL_FN bits64 shifted(bits64 value, int power) {
  return power <= -64 || power >= 64 ? 0 : power < 0 ? value >> -power : value << power;
}

}  // namespace atomsmith::detail::scatter
