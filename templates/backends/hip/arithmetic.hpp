// Float arithmetic on AMD GPUs.
#pragma once

#include "../portable_arithmetic.hpp"

namespace atomsmith::detail::hip {

#ifdef __AMDGPU__
struct through_register {
  template <class Float>
  static ATOMSMITH_DETAIL_FN Float opaque(Float value) {
    __asm__("" : "+v"(value));
    return value;
  }
};
#else
// The tests also run this back end on other processors.
using through_register = through_memory;
#endif

struct arithmetic : portable_arithmetic<through_register> {
  static ATOMSMITH_DETAIL_FN float half_to_float(bits16 bits) { return from_bits<_Float16>(bits); }
  // Without `opaque`, a division would be narrowed to a 16-bit one, which is not correctly rounded.
  static ATOMSMITH_DETAIL_FN bits16 float_to_half(float value) {
    return to_bits(static_cast<_Float16>(through_register::opaque(value)));
  }
};

}  // namespace atomsmith::detail::hip
