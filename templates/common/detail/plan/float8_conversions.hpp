// 8-bit floats to and from `float`, rounding to nearest even.
#pragma once

#include "half_conversions.hpp"

namespace atomsmith::detail {

/// Only `e5m2` has infinities. The `fnuz` formats have a bias that is one higher, and their one NaN in place of -0.
enum class float8 { e4m3, e5m2, e4m3fnuz, e5m2fnuz };

struct float8_layout {
  bool is_fnuz;
  bits32 fraction_bits;
  /// What to add to the exponent field to get a float's.
  bits32 rebias;
  /// The largest magnitude that is no NaN.
  bits32 highest;

  ATOMSMITH_DETAIL_CONSTEXPR explicit float8_layout(float8 kind)
      : is_fnuz(kind == float8::e4m3fnuz || kind == float8::e5m2fnuz),
        fraction_bits(kind == float8::e4m3 || kind == float8::e4m3fnuz ? 3 : 2),
        rebias((fraction_bits == 3 ? 120U : 112U) - (is_fnuz ? 1 : 0)),
        highest(is_fnuz              ? 0x7F
                : fraction_bits == 3 ? 0x7E
                                     : 0x7C) {}
};

ATOMSMITH_DETAIL_FN float float8_to_float(bits8 bits, float8 kind) {
  const float8_layout layout(kind);
  const bits32 magnitude = bits & 0x7FU, sign = (bits & 0x80U) << 24;
  if (layout.is_fnuz ? bits == 0x80 : magnitude > layout.highest) return not_a_number<float>();
  if (kind == float8::e5m2 && magnitude == layout.highest) return from_bits<float>(sign | format<float>::infinity);
  if (magnitude >> layout.fraction_bits != 0) {
    return from_bits<float>(sign | ((magnitude << (23 - layout.fraction_bits)) + (layout.rebias << 23)));
  }
  const float unit = from_bits<float>((layout.rebias + 1 - layout.fraction_bits) << 23);
  return from_bits<float>(sign | to_bits(static_cast<float>(magnitude) * unit));
}

/// What is too large becomes an infinity, or else the largest number.
ATOMSMITH_DETAIL_FN bits8 float_to_float8(float value, float8 kind) {
  const float8_layout layout(kind);
  if (is_nan(value)) return layout.is_fnuz ? 0x80 : 0x7F;
  const bits32 magnitude = to_bits(value) & ~format<float>::sign, exponent = magnitude >> 23;
  const bits32 dropped = 23 - layout.fraction_bits;
  bits32 rounded = 0;
  if (exponent > layout.rebias) {
    rounded = shift_rounding(magnitude - (layout.rebias << 23), dropped);
  } else if (exponent + layout.fraction_bits >= layout.rebias) {
    rounded = shift_rounding((magnitude & format<float>::fraction) | 1U << 23, dropped + 1 + layout.rebias - exponent);
  }
  const bits32 sign = layout.is_fnuz && rounded == 0 ? 0 : to_bits(value) >> 24 & 0x80;
  return static_cast<bits8>(sign | (rounded < layout.highest ? rounded : layout.highest));
}

}  // namespace atomsmith::detail
