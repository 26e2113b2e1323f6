// Marks the functions whose assembly a test reads, so that they keep their names and are not dropped.
#pragma once

#include <atomsmith/atomic.hpp>
namespace as = atomsmith;

#if defined(__CUDACC__) || defined(__HIP__)
#define DEVICE __attribute__((device))
#define PROBE extern "C" __attribute__((device, used))
#define KERNEL extern "C" __attribute__((global)) void
#else
#define DEVICE
#define PROBE extern "C"
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif

// On AMD a release may be nothing but a wait, which is left out unless there is a write to wait for.
// No atomic there is as wide as this one, so the two cannot be confused.
DEVICE inline __attribute__((always_inline)) void earlier_write() {
#ifdef __AMDGPU__
  using wide = int __attribute__((ext_vector_type(4)));
  *(__attribute__((address_space(1))) wide*)4096 = 0;
#endif
}
