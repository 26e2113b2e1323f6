// Every lane brings a minimum or maximum to the same address.
#include "common.hpp"

KERNEL store_max(float* p, float* in) { as::store_max(p, in[LANE], relaxed, scope::device); }
KERNEL fetch_min(float* p, float* in) { in[LANE] = as::fetch_fminimum_num(p, in[LANE], scope::device); }
