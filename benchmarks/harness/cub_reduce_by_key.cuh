// CUB's sum of sorted keys, in a file of its own because it is slow to compile.
#pragma once

#include "checks.cuh"

namespace bench {

/// It writes one sum of floats for each run, so the keys must count up from zero.
void sum_by_key_with_cub(const Arrays& all);

}  // namespace bench
