// Where a `block_combiner` sends its totals.
#pragma once

#include "../api/atomic_ref.hpp"
#include "typed_operation.hpp"

namespace atomsmith::detail {

/// Cells that no target can update without a lock.
template <class T>
struct locked_cells {
  T* cells;
  lock_table_ref locks;

  ATOMSMITH_DETAIL_FN locked_cells(T* first, lock_table_ref table) : cells(first), locks(table) {}

  template <bool HasLocks = false>
  ATOMSMITH_DETAIL_FN locked_cells(T* first) : cells(first), locks(nullptr, 0) {
    static_assert(HasLocks,
                  "no target has atomics of this size: give the block_combiner {out, lock_table} for its out");
  }

  template <class Op, class Scope>
  ATOMSMITH_DETAIL_FN void reduce(detail::size_t index, const T& value) const {
    atomic_ref<T, Scope::id>(cells[index], locks).template store_op<Op>(value, order::relaxed);
  }
};

template <class T, bool Locked> using output_of = choose_t<Locked, locked_cells<T>, T*>;

}  // namespace atomsmith::detail
