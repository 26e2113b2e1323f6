// The types that the test's statements misuse.
#pragma once

#include <atomsmith/atomic.hpp>
namespace as = atomsmith;
using namespace as::order;
struct copied {
  copied(const copied&);
  int value;
};
struct odd {
  char bytes[12];
};
struct bit_fields {
  unsigned char low : 3;
  int whole;
};
union overlaid {
  float number;
  char letter;
};
struct vector {
  float x, y, z;
};
struct particle {
  float x, y, z, mass;
};
struct number {
  using value_type = float;
  float re, im;
  float real() const;
  float imag() const;
};
struct pair {
  int first, second;
};
template <class T>
ATOMSMITH_HOST_DEVICE T* some();
