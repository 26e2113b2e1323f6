// A HIP kernel as nvcc sees it.
#include <hip/hip_common.h>
#if defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#error "the test's premise no longer holds"
#endif
#include <atomsmith/half.hpp>
#include <atomsmith/index.hpp>
namespace as = atomsmith;
__global__ void kernel(__half2* p, __half2 v) {
  p += as::index_in(as::origin::grid, as::unit::threads);
  as::store_add(p, v, as::order::release, as::scope::cluster);
}
