// A running total in a block's shared memory, for a value that no instruction can swap or no bits can mark as empty.
#pragma once

#include "lock_word.hpp"

namespace atomsmith::detail {

/// Zero bytes are an empty one.
template <class Bits>
struct guarded {
  Bits total;
  bits32 lock;
  bits32 filled;

  ATOMSMITH_DETAIL_FN operator Bits() const { return total; }

  /// Only tells empty from filled: the padding of a value may hold anything.
  friend ATOMSMITH_DETAIL_FN bool operator==(const guarded& a, const guarded& b) { return a.filled == b.filled; }
  friend ATOMSMITH_DETAIL_FN bool operator!=(const guarded& a, const guarded& b) { return !(a == b); }

  /// Any threads of the block may call it at once.
  template <class Op, class Type>
  ATOMSMITH_DETAIL_FN void fold(const Bits& operand) {
    lock_word<backend, thread_scope_block>::run(&lock, [&]() ATOMSMITH_DETAIL_INLINED {
      total = filled != 0 ? result_of<Op, Type>(total, operand) : operand;
      filled = 1;
    });
  }

  /// Empties it, and gives what it held. Others may fold meanwhile.
  ATOMSMITH_DETAIL_FN guarded take_out() {
    guarded taken{};
    lock_word<backend, thread_scope_block>::run(&lock, [&]() ATOMSMITH_DETAIL_INLINED {
      taken.total = total;
      taken.filled = filled;
      filled = 0;
    });
    return taken;
  }
};

}  // namespace atomsmith::detail
