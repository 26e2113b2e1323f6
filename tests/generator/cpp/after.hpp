// Follows the library's headers.
#pragma once

template <class Op, class Cell>
Cell after(Cell old, Cell operand) {
  return atomsmith::op_fetch<Op>(&old, operand);
}
namespace ops = atomsmith::op;
