// Calls that need a workaround on sm_90, whatever target their PTX was made for.
#include "../probe.hpp"

PROBE float ordered_float(float* p, float v) {
  return as::fetch_add(p, v, as::order::acq_rel, as::space::shared);
}
PROBE long in_a_cluster(long* p, long v) { return as::fetch_xor(p, v, as::order::relaxed); }
