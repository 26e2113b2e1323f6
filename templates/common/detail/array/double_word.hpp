// A signed integer of 128 bits, which not every compiler has.
#pragma once

#include "integers.hpp"

namespace atomsmith::detail::scatter {

struct double_word {
  bits64 low, high;

  static ATOMSMITH_DETAIL_FN double_word of(long long number) {
    return {static_cast<bits64>(number), static_cast<bits64>(number >> 63)};
  }

  ATOMSMITH_DETAIL_FN bool is_zero() const { return (low | high) == 0; }
  ATOMSMITH_DETAIL_FN bool is_negative() const { return high >> 63 != 0; }

  ATOMSMITH_DETAIL_FN double_word operator+(double_word other) const {
    const bits64 sum = low + other.low;
    return {sum, high + other.high + (sum < low ? 1 : 0)};
  }

  /// By less than 128.
  ATOMSMITH_DETAIL_FN double_word operator<<(int count) const {
    const int part = count & 63;
    const bits64 lower = low << part, upper = high << part | low >> 1 >> (63 - part);
    return {count < 64 ? lower : 0, count < 64 ? upper : lower};
  }

  ATOMSMITH_DETAIL_FN double_word magnitude() const { return is_negative() ? double_word{~low, ~high} + of(1) : *this; }

  // The rest are for magnitudes.

  ATOMSMITH_DETAIL_FN int length() const { return bit_length(high != 0 ? high : low) + (high != 0 ? 64 : 0); }

  /// The 64 bits from the `first` on.
  ATOMSMITH_DETAIL_FN bits64 bits_from(int first) const {
    const int part = first & 63;
    return first < 64 ? low >> part | high << 1 << (63 - part) : high >> part;
  }
};

}  // namespace atomsmith::detail::scatter
