#include <atomsmith/atomic.hpp>

namespace as = atomsmith;

template <class T>
__device__ void add(T* cell, T term) {
  as::store_add(cell, term, as::order::relaxed, as::scope::device, as::policy::keep_subnormals);
}

extern "C" __global__ void scalar(float* cells, float term) { add(cells + threadIdx.x, term); }
extern "C" __global__ void vector(float4* cells, float4 term) { add(cells + threadIdx.x, term); }
