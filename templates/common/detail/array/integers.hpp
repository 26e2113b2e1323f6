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

ATOMSMITH_DETAIL_FN int bit_length(bits64 value) {
  int length = 0;
  ATOMSMITH_DETAIL_UNROLLED
  for (int step = 32; step > 0; step /= 2) {
    if (value >> step != 0) {
      value >>= step;
      length += step;
    }
  }
  return length + static_cast<int>(value);
}

/// `value` times two to the `power`, without the bits that leave the word.
ATOMSMITH_DETAIL_FN bits64 shifted(bits64 value, int power) {
  return power <= -64 || power >= 64 ? 0 : power < 0 ? value >> -power : value << power;
}

}  // namespace atomsmith::detail::scatter
