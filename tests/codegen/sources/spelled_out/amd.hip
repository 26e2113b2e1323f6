// The probes of AMD's GPUs.
#include "kernels.hpp"

PROBE float default_add(float* p, float v) { return as::fetch_add(p, v); }
PROBE float promised_add(float* p, float v) { return as::fetch_add(p, v, as::space::device_memory); }
PROBE int system_or(int* p, int v) { return as::fetch_or(p, v, as::space::global); }
PROBE void lone_release(int* p) { as::store(p, 1, as::order::release, as::space::global); }
PROBE int lone_add(int* p) { return as::fetch_add(p, 1, as::space::global); }
PROBE void lone_fence(int* p) {
  as::fence(as::order::release);
  as::store(p, 1, RELAXED, as::space::global);
}
