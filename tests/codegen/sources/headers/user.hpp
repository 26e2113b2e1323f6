// A function NAME and a kernel KERNEL_NAME, which use constants, locks and an opt-in header.
#pragma once

#include <atomsmith/exact_sum.hpp>

namespace as = atomsmith;
struct large {
  long words[4];
};

ATOMSMITH_HOST_DEVICE long NAME(int* cell, float* values) {
  as::fetch_add(cell, 1);
  as::store_max(values, 2.0f, as::order::relaxed, as::scope::device);
  as::atomic<large> object{};
  object.store({{0, 0, 0, 5}});
  as::exact_sum<float> sum{};
  sum.add(1.0f);
  const auto& tag = as::order::acquire;
  return as::load(cell, tag) + object.load().words[3] + static_cast<long>(sum.value());
}
#ifdef __CUDACC__
__global__ void KERNEL_NAME(int* cell, float* values) { NAME(cell, values); }
#endif
