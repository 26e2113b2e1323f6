// The addresses differ between threads, so that no compiler combines the updates itself.
#pragma once

#include "everywhere.hpp"

#ifdef __HIP__
#define THREAD __builtin_amdgcn_workitem_id_x()
#else
#define THREAD threadIdx.x
#endif
#define IN_SHARED(T)                    \
  __attribute__((shared)) T cells[256]; \
  T* const p = cells + keys[THREAD]
KERNEL argument_add(int* p, int v) { as::store_add(p + THREAD, v, RELAXED); }
KERNEL argument_float(float* p, float v) { as::store_add(p + THREAD, v, RELAXED); }
KERNEL argument_max(long* p, long* old) { old[THREAD] = as::fetch_max(p + THREAD, 7, RELAXED); }
KERNEL argument_loop(unsigned char* p) { as::store_mul(p + THREAD, 3, RELAXED); }
KERNEL argument_object(as::atomic<int>* p) { p[THREAD].store(p[0].load()); }
KERNEL shared_count(int* keys, int* out) {
  IN_SHARED(int);
  as::store_add(p, 1, as::order::relaxed, as::scope::block);
  *out = cells[0];
}
KERNEL shared_float(int* keys, float* out) {
  IN_SHARED(float);
  *out = as::fetch_add(p, 2.0f, RELAXED);
}
KERNEL shared_byte(int* keys, char* out) {
  IN_SHARED(char);
  *out = as::fetch_or(p, 2, RELAXED);
}
