// Every lane of a warp brings a row.
#include "../probe.hpp"

#include <atomsmith/row.hpp>

#ifndef CELLS
#define CELLS first
#endif

KERNEL rows(float* out, const int* keys, const float (*values)[9]) {
  float* const first = out + keys[threadIdx.x];
  as::reduce_row<as::op::add>(CELLS, values[threadIdx.x], as::key(first), as::only_if(keys[threadIdx.x] > 0));
}
