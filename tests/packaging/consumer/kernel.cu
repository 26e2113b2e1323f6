#include <atomsmith/atomic.hpp>

// nvcc 13 defaults to C++17, so the consumer asks for less and the package must raise it.
static_assert(__cplusplus >= 201703L);

__global__ void largest(float* out, const float* values) { atomsmith::store_max(out, values[threadIdx.x]); }
