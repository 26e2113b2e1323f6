// Float arithmetic on CPUs.
#pragma once

#include "../portable_arithmetic.hpp"

namespace atomsmith::detail::host {

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))
struct through_register {
  template <class Float>
  static ATOMSMITH_DETAIL_FN Float opaque(Float value) {
#  ifdef __x86_64__
    __asm__("" : "+x"(value));
#  else
    __asm__("" : "+w"(value));
#  endif
    return value;
  }
};
using arithmetic = portable_arithmetic<through_register>;
#else
using arithmetic = portable_arithmetic<>;
#endif

}  // namespace atomsmith::detail::host
