// The primitives of OpenMP's passes for GPUs: those of CUDA or HIP, but for what OpenMP's own rules change.
#pragma once

#ifdef __NVPTX__
// This comes first, since the next header calls its functions.
#  include "cuda_functions.hpp"

#  include "../cuda/backend.hpp"
#else
#  include "../hip/backend.hpp"
#endif

namespace atomsmith::detail::openmp {

#ifdef __NVPTX__
using gpu = cuda::backend;
#else
using gpu = hip::backend;
#endif

/// Outside `parallel`, one thread of a team runs the code. clang may have all of them run it instead, and let only
/// the first one write (SPMD mode). Lanes would then combine operands that the program gave only once.
/// clang leaves a region as it is if it holds volatile assembly, and all work among lanes starts with `active`.
struct lanes : gpu::lanes {
  static ATOMSMITH_DETAIL_FN mask active() {
    __asm__ volatile("");
    return gpu::lanes::active();
  }
};

struct backend : gpu {
  using lanes = openmp::lanes;
  // A block is not a team: it may hold threads that never reach a barrier. And the same region may run on a CPU,
  // where each thread counts as a block of its own.
  using launch = no_launch;
};

}  // namespace atomsmith::detail::openmp
