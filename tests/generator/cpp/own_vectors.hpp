#pragma once
struct alignas(8) Half4 {
  _Float16 parts[4];
};
struct alignas(16) Half8 {
  _Float16 parts[8];
};
struct Bits {
  unsigned long long all;
};
