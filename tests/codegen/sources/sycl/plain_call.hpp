// Defines a kernel that adds to a `T` at `address`, which may lie in `cells`, `near` or `own`.
#pragma once

#include <atomsmith/atomic.hpp>
#include <sycl/sycl.hpp>

#define PLAIN_CALL(name, T, address)                                                      \
  void launch_##name(sycl::handler& commands, T* cells) {                                 \
    const sycl::local_accessor<T> near(64, commands);                                     \
    const sycl::nd_range<1> range(64, 64);                                                \
    commands.parallel_for<struct kernel_probe_##name>(range, [=](sycl::nd_item<1> item) { \
      const auto i = item.get_local_id(0);                                                \
      T own = cells[i];                                                                   \
      cells[i + 64] = atomsmith::fetch_add(address, 3, atomsmith::order::relaxed) + own;  \
    });                                                                                   \
  }
