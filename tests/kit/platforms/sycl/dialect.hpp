// Plain C++ in SYCL's kernels. What a kernel calls is compiled for the device without a mark.
#pragma once

#include <sycl/sycl.hpp>

#define SUITE_GPU 1
#define SUITE_CUDA_SYNTAX 0
#define SUITE_NO_FUNCTION_POINTERS
#define SUITE_DEVICE
#define SUITE_HOST_DEVICE
#define SUITE_SHARED(name, ...) auto& name = ::suite::shared_variable<__VA_ARGS__, __LINE__>()

namespace suite {

inline sycl::group<3> own_group() { return sycl::ext::oneapi::this_work_item::get_work_group<3>(); }

inline void sync_block() { sycl::group_barrier(own_group()); }

/// DPC++ allocates once for each instantiation, so `Line` tells a kernel's variables of one type apart.
template <class T, int Line = 0>
[[gnu::always_inline]] inline T& shared_variable() {
  struct Room {
    alignas(T) unsigned char bytes[sizeof(T)];
  };
  return *reinterpret_cast<T*>(
      sycl::ext::oneapi::group_local_memory_for_overwrite<Room>(own_group()).get_raw());
}

}  // namespace suite
