// Jobs and grids as kernels of CUDA or HIP.
#pragma once

#include "cells/table.hpp"
#include "harness/cluster.hpp"

namespace suite {

inline void* default_stream() { return nullptr; }

__device__ inline void copy_words(void* to, const void* from, unsigned bytes, unsigned first,
                                  unsigned stride) {
#pragma unroll 1
  for (unsigned i = 4 * first; i < bytes; i += 4 * stride) {
    __builtin_memcpy(static_cast<char*>(to) + i, static_cast<const char*>(from) + i, 4);
  }
}

template <class Calls>
__global__ void __launch_bounds__(256) run_kernel(Job job) {
  __shared__ Bits shared[largest_shared_slice / sizeof(Bits)];
  Bits stack[largest_stack_slice / sizeof(Bits)];
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const bool in_cluster = job.memory == Memory::cluster, on_stack = job.memory == Memory::stack;
  const bool in_shared = job.memory == Memory::shared || in_cluster;

  const unsigned held = in_cluster ? blockIdx.x ^ 1 : blockIdx.x;
  const unsigned start = in_shared ? held * job.slice : on_stack ? thread * job.slice : 0;
  unsigned char* const home = job.arena + start;
  auto* const window = static_cast<unsigned char*>(in_shared  ? shared
                                                   : on_stack ? stack
                                                              : static_cast<void*>(home));
  const unsigned staged = in_shared || on_stack ? job.slice : 0;
  const unsigned first = in_shared ? threadIdx.x : 0, stride = in_shared ? blockDim.x : 1;

  copy_words(window, home, staged, first, stride);
  in_cluster ? sync_cluster() : sync_block();
#pragma unroll 1
  for (unsigned round = 0; round < job.rounds; ++round) {
    Step& step = job.steps[round * gridDim.x * blockDim.x + thread];
    void* const cell = in_cluster ? in_block(window + step.offset % job.slice, ~(step.offset / job.slice) & 1)
                                  : window + (step.offset - start);
    Calls::make(cell, step);
  }
  in_cluster ? sync_cluster() : sync_block();
  copy_words(home, window, staged, first, stride);
}

template <class Calls>
void run_job(const Job& job) {
  if (job.memory == Memory::cluster)
    return launch_in_clusters(run_kernel<Calls>, job.blocks, job.threads, 2, job);
  run_kernel<Calls><<<job.blocks, job.threads>>>(job);
}

template <class Body, class... Arguments>
__global__ void __launch_bounds__(512) grid_kernel(Arguments... arguments) {
  Body::run(blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x, arguments...);
}

template <class Body, class... Arguments>
void run_grid(unsigned blocks, unsigned threads, Arguments... arguments) {
  grid_kernel<Body, Arguments...><<<blocks, threads>>>(arguments...);
}

}  // namespace suite
