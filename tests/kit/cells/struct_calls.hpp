// The calls of one operation on one struct.
#pragma once

#include "cells/named.hpp"
#include "cells/struct_table.hpp"
#include "launch.hpp"

namespace suite {

template <class Op, class T>
struct StructCalls {
  static SUITE_DEVICE void run(unsigned id, unsigned total, const StructJob& job) {
    for (unsigned step = id; step < job.steps; step += total) {
      T* const cell = static_cast<T*>(job.cells) + job.targets[step];
      T& returned = static_cast<T*>(job.returned)[step];
      const T operand = static_cast<const T*>(job.operands)[step];
      const as::atomic_ref<T> reference(*cell, as::lock_table_ref(job.locks, StructJob::lock_count));
      switch (job.form) {
        case StructForm::fetch: returned = Named<Op>::fetch(reference, operand); break;
        case StructForm::op_fetch: returned = Named<Op>::op_fetch(reference, operand); break;
        case StructForm::store_op: Named<Op>::store_op(handle(cell, reference), operand); break;
        case StructForm::reduce: Named<Op>::reduce(handle(cell, reference), operand); break;
        case StructForm::member_store_op: Named<Op>::store_op(reference, operand); break;
      }
    }
  }

  static void launch(const StructJob& job, unsigned blocks, unsigned threads) {
    run_grid<StructCalls>(blocks, threads, job);
  }

  static void identity(void* value) {
    const auto bits = as::detail::identity_of<Op, as::detail::planned_type<Op, T>>();
    __builtin_memcpy(value, &bits, sizeof(T));
  }

 private:
  static SUITE_DEVICE auto handle([[maybe_unused]] T* cell, [[maybe_unused]] as::atomic_ref<T> reference) {
    if constexpr (as::lowering_v<Op, T, as::target::current, as::form::store_t> < as::lowering::locked) {
      return cell;
    } else {
      return reference;
    }
  }
};

}  // namespace suite
