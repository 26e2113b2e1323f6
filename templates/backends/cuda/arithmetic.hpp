// Float arithmetic on NVIDIA GPUs. An instruction that names its rounding is never fused.
#pragma once

#include "../../base/bits.hpp"

namespace atomsmith::detail::cuda {

struct arithmetic {
  static ATOMSMITH_DETAIL_FN float sum(float a, float b) { return __fadd_rn(a, b); }
  static ATOMSMITH_DETAIL_FN double sum(double a, double b) { return __dadd_rn(a, b); }
  static ATOMSMITH_DETAIL_FN float product(float a, float b) { return __fmul_rn(a, b); }
  static ATOMSMITH_DETAIL_FN double product(double a, double b) { return __dmul_rn(a, b); }

  static ATOMSMITH_DETAIL_FN float half_to_float(bits16 bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
  static ATOMSMITH_DETAIL_FN bits16 float_to_half(float value) {
    bits16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
  }
};

}  // namespace atomsmith::detail::cuda
