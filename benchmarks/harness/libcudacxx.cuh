// libcu++'s relaxed `cuda::atomic_ref`, as an update. It is not in updates.cuh because its header is slow.
#pragma once

#include <cuda/atomic>

#include "updates.cuh"

namespace bench {

template <class Op, cuda::thread_scope Scope = cuda::thread_scope_device>
struct Libcudacxx {
  template <class T>
  __device__ static T apply(T* cell, T operand) {
    const cuda::atomic_ref<T, Scope> reference(*cell);
    if constexpr (std::is_same_v<Op, op::add>) {
      return reference.fetch_add(operand, cuda::memory_order_relaxed);
    } else if constexpr (std::is_same_v<Op, op::max>) {
      return reference.fetch_max(operand, cuda::memory_order_relaxed);
    } else {
      static_assert(std::is_same_v<Op, op::bit_or>);
      return reference.fetch_or(operand, cuda::memory_order_relaxed);
    }
  }
};

}  // namespace bench
