// Every lane adds to the same address.
#include "common.hpp"

KERNEL fetch_same(float* p, float* out, float v) { out[LANE] = as::fetch_add(p, v, relaxed, scope::device); }
KERNEL fetch_own(float* p, float* out) { out[LANE] = as::sub_fetch(p, out[LANE], scope::device); }
KERNEL fetch_unused(float* p) { as::fetch_add(p, 1.0f, relaxed, scope::device); }
KERNEL fetch_double(double* p, double* out) { out[LANE] = as::fetch_sub(p, 1.0, relaxed, device_memory); }
KERNEL fetch_shared(float* out, float v) {
  __attribute__((shared)) float cell;
  out[LANE] = as::fetch_add(&cell, v, relaxed, scope::block);
}
KERNEL merged_float(float* p, float v) { as::store_add(p, v, relaxed, scope::device); }
KERNEL merged_integer(int* p, int* out) { out[LANE] = as::fetch_add(p, 1, relaxed, scope::device); }
