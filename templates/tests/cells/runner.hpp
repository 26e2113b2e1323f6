// Turns a list of calls into a table.
#pragma once

#include "cells/call_lists.hpp"
#include "harness/cluster.hpp"
#include "harness/platform.hpp"

namespace suite {

template <class... Calls>
SUITE_DEVICE void dispatch(List<Calls...>, void* cell, Step& step) {
  static constexpr void (*functions[])(void*, Step&) = {Calls::run...};
  if (step.call != no_call) functions[step.call](cell, step);
}

#if SUITE_GPU

__device__ inline void copy_words(void* to, const void* from, unsigned bytes, unsigned first,
                                  unsigned stride) {
#pragma unroll 1
  for (unsigned i = 4 * first; i < bytes; i += 4 * stride) {
    __builtin_memcpy(static_cast<char*>(to) + i, static_cast<const char*>(from) + i, 4);
  }
}

template <class Part>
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
    dispatch(typename Part::Calls{}, cell, step);
  }
  in_cluster ? sync_cluster() : sync_block();
  copy_words(home, window, staged, first, stride);
}

template <class Part>
void run_job(const Job& job) {
  if (job.memory == Memory::cluster)
    return launch_in_clusters(run_kernel<Part>, job.blocks, job.threads, 2, job);
  run_kernel<Part><<<job.blocks, job.threads>>>(job);
}

#else

template <class Part>
void run_thread(const void* context, unsigned thread) {
  const Job& job = *static_cast<const Job*>(context);
  for (unsigned round = 0; round < job.rounds; ++round) {
    if (job.is_contended && round % rounds_per_pace == 0) keep_pace();
    Step& step = job.steps[round * job.blocks * job.threads + thread];
    dispatch(typename Part::Calls{}, job.arena + step.offset, step);
  }
}

template <class Part>
void run_job(const Job& job) {
  const unsigned threads = job.blocks * job.threads;
  if (job.is_contended) return run_on_threads(threads, run_thread<Part>, &job);
  for (unsigned thread = 0; thread < threads; ++thread) run_thread<Part>(&job, thread);
}

#endif

template <class... Calls>
Range<CallInfo> describe_calls(List<Calls...>) {
  static constexpr CallInfo infos[] = {Calls::info()...};
  return infos;
}

/// `Part::Calls` is the list. Behind that name, it stays out of the kernel's symbol.
template <class Part>
Table make_table(Purpose purpose, const Type& type, Range<OperationInfo> operations,
                 Range<Example> examples = {}) {
  return {purpose, type, operations, examples, describe_calls(typename Part::Calls{}), run_job<Part>};
}

}  // namespace suite
