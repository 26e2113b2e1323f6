#include "libcudacxx.cuh"

#include <cuda/atomic>

#include "shapes.cuh"

namespace bench::libcudacxx {

template <cuda::thread_scope Scope = cuda::thread_scope_device>
struct FetchAdd {
  template <class T>
  __device__ static T apply(T* cell, T operand) {
    return cuda::atomic_ref<T, Scope>(*cell).fetch_add(operand, cuda::memory_order_relaxed);
  }
};

struct FetchMax {
  template <class T>
  __device__ static T apply(T* cell, T operand) {
    return cuda::atomic_ref<T, cuda::thread_scope_device>(*cell).fetch_max(operand,
                                                                           cuda::memory_order_relaxed);
  }
};

struct FetchOr {
  template <class T>
  __device__ static T apply(T* cell, T operand) {
    return cuda::atomic_ref<T, cuda::thread_scope_device>(*cell).fetch_or(operand,
                                                                          cuda::memory_order_relaxed);
  }
};

template <class T>
Kernel store_add() {
  return in_global<Unread<FetchAdd<>>, T>;
}

template <class T>
Kernel fetch_add() {
  return in_global<FetchAdd<>, T>;
}

template <class T>
Kernel store_add_in_shared() {
  return in_shared<Unread<FetchAdd<cuda::thread_scope_block>>, T>;
}

template <class T>
Kernel fetch_add_in_shared() {
  return in_shared<FetchAdd<cuda::thread_scope_block>, T>;
}

template <class T>
Kernel store_max() {
  return in_global<Unread<FetchMax>, T>;
}

template <class T>
Kernel fetch_max() {
  return in_global<FetchMax, T>;
}

template <class T>
Kernel store_or() {
  return in_global<Unread<FetchOr>, T>;
}

template Kernel store_add<u8>();
template Kernel store_add<u32>();
template Kernel store_add<float>();
template Kernel fetch_add<u8>();
template Kernel fetch_add<u32>();
template Kernel fetch_add<float>();
template Kernel store_add_in_shared<u32>();
template Kernel store_add_in_shared<float>();
template Kernel fetch_add_in_shared<u32>();
template Kernel fetch_add_in_shared<float>();
template Kernel store_max<float>();
template Kernel fetch_max<float>();
template Kernel store_or<u8>();

}  // namespace bench::libcudacxx
