// Makes a source file take the HIP back end without an AMD GPU, when given to clang with `-include`: on the
// host, or in CUDA's device pass with clang 23, the first to honour a scoped builtin's order there.
//
// The plan, the `__scoped_atomic_*` calls and the algorithms are the real ones. AMD's code generation and
// memory model are not. Define the target's own macro, such as `__gfx942__`, on the command line.
#pragma once

#if defined(__CUDA_ARCH__) || !defined(__CUDA__)

#include "amd_builtins.hpp"

// The family's macro, which clang defines beside the chip's.
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define __GFX9__ 1
#elif defined(__gfx1100__)
#define __GFX11__ 1
#elif defined(__gfx1201__)
#define __GFX12__ 1
#endif

// These two headers choose the back end and the compiler's version from predefined macros.
#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#ifndef __CUDACC__
// The code is still for a CPU, where clang warns of loops that it cannot unroll.
#define ATOMSMITH_UNROLL
#endif
#define __HIP_DEVICE_COMPILE__ 1
#include <atomsmith/detail/base/compiler.hpp>
#pragma pop_macro("__CUDA_ARCH__")
#ifdef __CUDA_ARCH__
#undef __HIP_DEVICE_COMPILE__
#endif

#include <atomsmith/detail/plan/route.hpp>
#define __HIP__ 1
#include <atomsmith/detail/backends/hip/plan.hpp>
#undef __HIP__

#ifndef ATOMSMITH_DETAIL_HIP
#error "define the macro of an AMD target, such as __gfx942__"
#endif

#ifdef __CUDA_ARCH__
#define backend lockstep_backend
#include <atomsmith/detail/backends/hip/backend.hpp>
#undef backend

namespace atomsmith::detail::hip {

// AMD's collectives rely on lanes that run in lockstep. NVIDIA's lanes do not, and must be told the mask.
struct synced_wavefront : wavefront {
  static __device__ mask ballot(mask lanes, bool vote) { return __ballot_sync(narrow(lanes), vote); }
  static __device__ bits32 shuffle(mask lanes, bits32 value, int from) {
    return __shfl_sync(narrow(lanes), value, from);
  }
  static __device__ mask match(mask lanes, bits64 key) {
    return match_by_ballot<synced_wavefront>(lanes, key);
  }
  static __device__ void sync(mask lanes) { __syncwarp(narrow(lanes)); }

 private:
  static __device__ bits32 narrow(mask lanes) { return static_cast<bits32>(lanes); }
};

struct backend : lockstep_backend {
  using lanes = synced_wavefront;
};

}  // namespace atomsmith::detail::hip
#endif

// It defines functions that the plan declares, which a file that never uses the library needs too.
#include <atomsmith/detail/backends/current.hpp>

#endif
