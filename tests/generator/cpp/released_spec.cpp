// One call for each kind of formula that the released specs have. It prints those that are wrong.
#include <atomsmith/atomic.hpp>
#include <cmath>
#include <cstdio>

namespace as = atomsmith;
namespace op = as::op;

namespace c10 {
struct Half {
  unsigned short bits;
};
struct Float8_e4m3fn {
  unsigned char bits;
};
}  // namespace c10

template <class Op, class T>
T after(T old, T operand) {
  return as::op_fetch<Op>(&old, operand);
}

#define CHECK(...) \
  if (!(__VA_ARGS__)) std::puts(#__VA_ARGS__)

int main() {
  CHECK(after<op::add, unsigned char>(250, 10) == 4);
  CHECK(after<op::sub>(1.5F, 2.0F) == -0.5F);
  CHECK(after<op::div>(-7, 2) == -3);
  CHECK(after<op::nand, unsigned char>(0xF0, 0x3C) == 0xCF);
  CHECK(after<op::shl>(1U, 32U) == 0);
  CHECK(after<op::bit_xor>(true, true) == false);
  CHECK(after<op::add_sat, signed char>(-100, -100) == -128);
  CHECK(after<op::max>(-1.0F, NAN) == -1);
  CHECK(std::isnan(after<op::fmaximum>(1.0F, NAN)));
#ifndef FIRST_RELEASE
  CHECK(after<op::add>(c10::Half{0x3C00}, c10::Half{0x3C00}).bits == 0x4000);
  CHECK(after<op::add>(c10::Float8_e4m3fn{0x38}, c10::Float8_e4m3fn{0x38}).bits == 0x40);
  CHECK(std::fabs(after<op::log_add_exp>(0.0, 0.0) - std::log(2.0)) < 1e-15);
#endif
}
