// 16-bit floats to and from `float`, rounding to nearest even. The vendors' operators are not used:
// they need their headers, and PyTorch turns them off.
#pragma once

#include "numeric.hpp"

namespace atomsmith::detail {

/// `value >> shift`, rounded to nearest even.
ATOMSMITH_DETAIL_FN bits32 shift_rounding(bits32 value, bits32 shift) {
  return (value + ((1U << (shift - 1)) - 1) + ((value >> shift) & 1)) >> shift;
}

ATOMSMITH_DETAIL_FN float bfloat_to_float(bits16 bits) { return from_bits<float>(bits32{bits} << 16); }

ATOMSMITH_DETAIL_FN bits16 float_to_bfloat(float value) {
  return static_cast<bits16>(is_nan(value) ? 0x7FFF : shift_rounding(to_bits(value), 16));
}

// Most GPUs have instructions for these, so backends/current.hpp defines them.
ATOMSMITH_DETAIL_FN float half_to_float(bits16 bits);
ATOMSMITH_DETAIL_FN bits16 float_to_half(float value);

}  // namespace atomsmith::detail
