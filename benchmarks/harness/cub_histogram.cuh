// The CUB baseline. It is compiled apart because its header is slow.
#pragma once

#include "checks.cuh"

namespace bench {

/// Sets each `u32` cell to the number of times that its key occurs, with `cub::DeviceHistogram`.
void count_with_cub(const Arrays& arrays);

}  // namespace bench
