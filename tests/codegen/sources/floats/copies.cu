// In loops such as these, an optimiser forgets what it was told about a pointer's alignment.
#include "../probe.hpp"

#include <atomsmith/span.hpp>

#define RELAXED as::order::relaxed, as::scope::device

template <class T>
__device__ __noinline__ void five(T* data, T v) {
  const T values[] = {v, v, v, v, v};
  as::atomic_span<T>(data, 5).store_add(0, values, 5, RELAXED);
}
template <class T>
__device__ __noinline__ void run(T* data, const T* values, int count) {
  as::atomic_span<T>(data, count).store_add(0, values, count, RELAXED);
}
template <class T>
__global__ void copies(T* p, T** anywhere, int count) {
  T stack[8] = {};
  five(stack, *p);
  five(*anywhere, *p);
  run(stack, p, count);
  run(*anywhere, p, count);
  *p = stack[count];
}
using half = as::detail::raw<as::detail::types::f16>;
template __global__ void copies(half*, half**, int);
template __global__ void copies(float*, float**, int);
template __global__ void copies(double*, double**, int);
