// One call for each workaround that looks at its operand.
#include "common.hpp"

KERNEL debug(int* narrow, long* wide, float* real) {
  as::fetch_add(narrow, 0, global);
  as::fetch_add(wide, LANE, global);
  as::fetch_add(real, 1.0f, scope::device, global);
}
