// The probes of NVIDIA's GPUs.
#include "kernels.hpp"

PROBE void kept_subnormal(float* p, float v) {
  as::store_add(p, v, RELAXED, as::space::global, as::policy::keep_subnormals);
}
PROBE int failure_order(int* p, int seen) {
  as::compare_exchange_weak(p, seen, 1, RELAXED, as::space::global, as::on_failure(as::order::acquire));
  return seen;
}
#define ORDERED as::order::acq_rel, as::scope::cluster, as::space::shared
PROBE float ordered_float(float* p, float v) { return as::fetch_add(p, v, ORDERED); }
PROBE long ordered_long(long* p, long v) { return as::fetch_or(p, v, ORDERED); }
PROBE __int128 wide_old_value(__int128* p, __int128 seen, __int128 v) {
  as::compare_exchange_strong(p, seen, v, RELAXED, as::space::global);
  return seen;
}
PROBE bool wide_push(__int128* head, __int128* next, __int128 v) {
  return as::compare_exchange_strong(head, *next, v, as::order::release, as::space::global);
}
