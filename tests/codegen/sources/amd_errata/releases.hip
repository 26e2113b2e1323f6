// Releases with no other access in flight.
#include "common.hpp"

PROBE void store(int* p) { as::store(p, 1, release, global); }
PROBE void store_device(int* p) { as::store(p, 1, release, scope::device, global); }
PROBE int add(int* p) { return as::fetch_add(p, 1, global); }
PROBE void fence(int* p) {
  as::fence(release);
  as::store(p, 1, relaxed, global);
}
