#include <atomsmith/block_combiner.hpp>
#include <atomsmith/complex.hpp>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <limits>
namespace as = atomsmith;
using namespace as::op;
using i128 = __int128;
using u8 = unsigned char;
using c32 = std::complex<float>;
using pair = as::value_index<float, int>;
struct alignas(8) two {
  float x, y;
};
struct alignas(16) four {
  float x, y, z, w;
};

template <class Op, class T>
T after(T old, T operand) {
  alignas(sizeof(T)) T cell = old;
  as::store_op<Op>(&cell, operand);
  return cell;
}
template <class Op>
int byte_after(bool old, bool operand) {
  as::store_op<Op>(&old, operand);
  u8 byte;
  std::memcpy(&byte, &old, 1);
  return byte;
}
template <class Op, class T>
T combined(T old, T operand) {
  using combiner = as::block_combiner<Op, T, 4>;
  typename combiner::storage table;
  combiner all(table, &old, 1);
  all.update(0, operand);
  all.flush();
  return old;
}
#define CHECK(...) \
  if (!(__VA_ARGS__)) std::puts(#__VA_ARGS__)
int main() {
  CHECK(after<as::op::nan>(7, -5) == 0);
  CHECK(after<as::op::nan, u8>(7, 255) == 0);
  CHECK(after<as::op::nan, i128>(7, -1) == 0);
  CHECK(after<as::op::nan>(c32(7), c32(0, NAN)) == c32(1));
  CHECK(after<less>(-1, -5) == -5);
  CHECK(after<less>(1U, 0x80000000U) == 1);
  CHECK(after<less, i128>(1, -5) == -5);
  CHECK(after<less>(c32(1, 2), c32(1, 1)) == c32(1, 1));
  CHECK(after<less>(pair(1, 2), pair(-1, 3)) == pair(-1, 3));
  CHECK(after<top>(0, 0) == std::numeric_limits<int>::max());
  CHECK(after<top, u8>(0, 0) == 255);
  CHECK(after<top>(c32(), c32()).real() == INFINITY);
  CHECK(after<top>(pair(0, 0), pair(0, 0)).value() == INFINITY);
  CHECK(after<bottom>(1, 0) == std::numeric_limits<int>::min());
  CHECK(after<bottom>(5U, 0U) == 0);
  CHECK(after<bottom>(0.0, 0.0) == -INFINITY);
  CHECK(after<least, i128>(0, 0) < -(i128(1) << 126));
  CHECK(after<least>(c32(), c32()).imag() == std::numeric_limits<float>::lowest());
  CHECK(std::isnan(after<blank>(c32(), c32()).real()));
  CHECK(after<blank>(after<blank>(pair(0, 0), pair(0, 0)), pair(2, 3)) == pair(2, 3));
  CHECK(after<mean, u8>(16, 17) == 17);
  CHECK(after<mean, short>(-3, 4) == -11);
  CHECK(after<mean>(1 << 30, 4) == 1);
  CHECK(after<mean, i128>(i128(1) << 70, 2) == (i128(1) << 71) + 1);
  CHECK(after<mean>(c32(0, 1), c32(0, 3)) == c32(-2));
  CHECK(after<as::op::half>(c32(2, 4), c32(2, 4)) == c32(1, 2));
  CHECK(after<as::op::half>(c32(2, 4), c32(1, 3)) == c32(2, 6));
  CHECK(after<five, i128>(0, 0) == 5);
  CHECK(after<five, u8>(0, 0) == 5);
  CHECK(byte_after<xnor>(true, true) == 1);
  CHECK(byte_after<xnor>(true, false) == 0);
  CHECK(after<xnor, u8>(1, 0) == 254);
  CHECK(byte_after<tally>(true, true) == 1);
  CHECK(byte_after<add>(true, true) == 1);
  CHECK(byte_after<nand>(true, true) == 0);
  CHECK(after<either>(1.0F, 2.0F) == 1);
  CHECK(after<either>(two{1, 1}, two{2, 2}).y == 2);
  CHECK(after<either>(four{1, 1, 1, 1}, four{2, 2, 2, 2}).w == 3);
  CHECK(combined<as::op::fmaximum>(0U, 1U) == 1);
  CHECK(combined<as::op::fmaximum>(-2147483647 - 1, -2147483647) == -2147483647);
  CHECK(combined<as::op::fminimum_num>(9, 5) == 5);
}
