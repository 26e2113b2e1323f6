// OPERATOR, IDENTITY and CALLER say where each function runs.
#include <atomsmith/atomic.hpp>
struct op {
  OPERATOR int operator()(int old, int operand) const { return old + operand; }
  static IDENTITY int identity() { return 0; }
};
CALLER void add(int* cell) { atomsmith::reduce_op<op>(cell, 1); }
