// The vendor's bf16 type, where there is one, and conversions that also accept `float`.
#pragma once

#include <atomsmith/half.hpp>

#if defined(__HIP__) && __has_include(<hip/hip_bf16.h>)
#define EXAMPLE_BFLOAT16 __hip_bfloat16
#elif defined(__CUDACC__)
#define EXAMPLE_BFLOAT16 __nv_bfloat16
#endif

namespace example {

ATOMSMITH_HOST_DEVICE inline float widen(float value) { return value; }

template <class T>
T narrow(float value) {
  return value;
}

#ifdef EXAMPLE_BFLOAT16
ATOMSMITH_HOST_DEVICE inline float widen(EXAMPLE_BFLOAT16 value) { return __bfloat162float(value); }

template <>
inline EXAMPLE_BFLOAT16 narrow(float value) {
  return __float2bfloat16(value);
}
#endif

}  // namespace example
