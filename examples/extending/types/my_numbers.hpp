#pragma once

#include <cmath>

#if defined(__CUDACC__) || defined(__HIP__)
#define MY_HOST_DEVICE __host__ __device__
#else
#define MY_HOST_DEVICE
#endif

namespace my {

struct fixed {
  int raw;
};

/// A sign, five bits of exponent and two of fraction.
struct float8 {
  unsigned char bits;
};

MY_HOST_DEVICE inline float to_float(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 2 & 31);
  const auto fraction = static_cast<float>(bits & 3);
  float size = exponent == 0 ? ldexpf(fraction, -16) : ldexpf(4 + fraction, exponent - 17);
  if (exponent == 31) size = fraction == 0 ? HUGE_VALF : NAN;
  return (bits & 128) != 0 ? -size : size;
}

/// Rounds to the nearest value, and a tie to the even one.
MY_HOST_DEVICE inline unsigned to_float8(float value) {
  const unsigned sign = copysignf(1, value) < 0 ? 128 : 0;
  const float size = fabsf(value);
  if (!(size < 61440)) return sign | (size >= 61440 ? 0x7C : 0x7E);  // Infinity, or NaN.
  const int exponent = ilogbf(fmaxf(size, 0x1p-14F));
  const auto steps = static_cast<int>(rintf(ldexpf(size, 2 - exponent)));
  return sign | static_cast<unsigned>(((exponent + 14) * 4) + steps);
}

}  // namespace my
