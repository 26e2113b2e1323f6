#pragma once

#include "platforms/kernels/dialect.hpp"

namespace suite {

__device__ inline void sync_block() { __syncthreads(); }

}  // namespace suite
