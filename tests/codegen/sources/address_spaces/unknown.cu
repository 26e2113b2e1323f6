// Pointers that were loaded from memory, of which the compiler knows nothing.
#include "../probe.hpp"

KERNEL one_instruction(int** p, int* v) { v[threadIdx.x] = as::fetch_add(p[threadIdx.x], 1); }
KERNEL one_call(float** p, float* v) { as::reduce_add(p[threadIdx.x], v[threadIdx.x]); }
