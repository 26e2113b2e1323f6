// CuPy compiles these kernels with NVRTC.
#include <atomsmith/half.hpp>
namespace as = atomsmith;

template <class T>
__global__ void scatter_max(const int* keys, const T* values, T* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  as::store_max(&out[keys[i]], values[i], as::order::relaxed, as::scope::device, as::policy::contended);
}

extern "C" __global__ void product(const double* values, double* out) {
  as::store_mul(out, values[threadIdx.x], as::order::relaxed, as::scope::device);
}
