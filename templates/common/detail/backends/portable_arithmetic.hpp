// The `arithmetic` of a back end that brings none, in standard C++.
#pragma once

#include "../plan/half_conversions.hpp"

namespace atomsmith::detail {

/// The same value, with its origin hidden from the optimiser by a trip through memory.
struct through_memory {
  template <class Float>
  static ATOMSMITH_DETAIL_FN Float opaque(Float value) {
    const volatile Float stored = value;
    return stored;
  }
};

/// A back end that can hide a value in a register passes a cheaper `Hiding`.
template <class Hiding = through_memory>
struct portable_arithmetic {
  template <class Float>
  static ATOMSMITH_DETAIL_FN Float sum(Float a, Float b) {
    return Hiding::opaque(a) + Hiding::opaque(b);
  }
  template <class Float>
  static ATOMSMITH_DETAIL_FN Float product(Float a, Float b) {
    return Hiding::opaque(a * b);
  }

  static ATOMSMITH_DETAIL_FN float half_to_float(bits16 bits) {
    const bits32 sign = (bits & 0x8000U) << 16;
    const bits32 magnitude = bits & 0x7FFFU;
    if (magnitude < 0x0400) return from_bits<float>(sign | to_bits(static_cast<float>(magnitude) * 0x1p-24F));
    const bits32 rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    return from_bits<float>(sign | ((magnitude << 13) + (rebias << 23)));
  }

  static ATOMSMITH_DETAIL_FN bits16 float_to_half(float value) {
    if (is_nan(value)) return 0x7FFF;
    const bits32 sign = (to_bits(value) >> 16) & 0x8000U;
    const bits32 magnitude = to_bits(value) & ~format<float>::sign;
    const bits32 exponent = magnitude >> 23;
    bits32 rounded = 0;
    if (exponent >= 127 + 16) {
      rounded = 0x7C00;
    } else if (exponent >= 127 - 14) {
      rounded = shift_rounding(magnitude - ((127 - 15) << 23), 13);
    } else if (exponent >= 127 - 25) {
      rounded = shift_rounding((magnitude & format<float>::fraction) | (1U << 23), 126 - exponent);
    }
    return static_cast<bits16>(sign | rounded);
  }
};

}  // namespace atomsmith::detail
