// Jobs and grids as `target` regions. SUITE_OFFLOAD_TO_GPU says that the device is a GPU, and not the CPU.
#pragma once

#include <omp.h>

#include <algorithm>

#include "cells/table.hpp"
#include "harness/platform.hpp"

namespace suite {

/// How many threads a CPU runs at a time, as on the host.
#pragma omp begin declare target
constexpr unsigned most_workers = 128;
#pragma omp end declare target

/// Makes the device forget the calls of `keep_pace` so far.
void restart_pace();

#ifdef SUITE_OFFLOAD_TO_GPU

/// Makes one thread's steps in `window`, which stands for the arena from `start` on.
template <class Calls>
void run_steps(const Job& job, unsigned thread, void* window, unsigned start) {
  for (unsigned round = 0; round < job.rounds; ++round) {
    Step& step = job.steps[round * job.blocks * job.threads + thread];
    Calls::make(static_cast<unsigned char*>(window) + (step.offset - start), step);
  }
}

inline void copy_slice(void* to, const void* from, unsigned bytes) {
  __builtin_memcpy(to, from, (bytes + 3) / 4 * 4);
}

/// A team is a block. Its first thread stages the shared memory, so the region runs in generic mode.
template <class Calls>
void run_job(const Job& given) {
  const Job job = given;
#pragma omp target teams distribute num_teams(job.blocks) thread_limit(job.threads) firstprivate(job)
  for (unsigned block = 0; block < job.blocks; ++block) {
    [[clang::loader_uninitialized]] static Bits shared[largest_shared_slice / sizeof(Bits)];
#pragma omp allocate(shared) allocator(omp_pteam_mem_alloc)
    const bool in_shared = job.memory == Memory::shared, on_stack = job.memory == Memory::stack;
    if (in_shared) copy_slice(shared, job.arena + block * job.slice, job.slice);
#pragma omp parallel for schedule(static, 1)
    for (unsigned thread = block * job.threads; thread < (block + 1) * job.threads; ++thread) {
      Bits stack[largest_stack_slice / sizeof(Bits)];
#pragma omp allocate(stack) allocator(omp_thread_mem_alloc)
      const unsigned start = in_shared ? block * job.slice : on_stack ? thread * job.slice : 0;
      if (on_stack) copy_slice(stack, job.arena + start, job.slice);
      run_steps<Calls>(job, thread,
                       in_shared  ? shared
                       : on_stack ? stack
                                  : static_cast<void*>(job.arena),
                       start);
      if (on_stack) copy_slice(job.arena + start, stack, job.slice);
    }
    if (in_shared) copy_slice(job.arena + block * job.slice, shared, job.slice);
  }
}

/// A combined construct, which runs in SPMD mode.
template <class Work>
void run_each(unsigned blocks, unsigned threads, const Work* work) {
#pragma omp target teams distribute parallel for num_teams(blocks) thread_limit(threads) is_device_ptr(work)
  for (unsigned id = 0; id < blocks * threads; ++id) Work{*work}(id);
}

#else

template <class Calls>
void run_job(const Job& given) {
  const Job job = given;
  const unsigned threads = job.blocks * job.threads;
  restart_pace();
#pragma omp target parallel for num_threads(job.is_contended ? threads : 1) firstprivate(job)
  for (unsigned thread = 0; thread < threads; ++thread) {
    for (unsigned round = 0; round < job.rounds; ++round) {
      if (job.is_contended && round % rounds_per_pace == 0) keep_pace();
      Step& step = job.steps[round * threads + thread];
      Calls::make(job.arena + step.offset, step);
    }
  }
}

template <class Work>
void run_each(unsigned blocks, unsigned threads, const Work* work) {
  const unsigned total = blocks * threads, workers = std::min(total, most_workers);
  restart_pace();
#pragma omp target parallel for num_threads(workers) schedule(static, 1) is_device_ptr(work)
  for (unsigned id = 0; id < total; ++id) Work{*work}(id);
}

#endif

/// The arguments travel as bytes, since a `map` would try to translate the device's own pointers among them.
template <class Body, class... Arguments>
void run_grid(unsigned blocks, unsigned threads, Arguments... arguments) {
  auto work = [=](unsigned id) mutable { Body::run(id, blocks * threads, arguments...); };
  auto* const on_device = static_cast<decltype(work)*>(allocate(sizeof work));
  copy_bytes(on_device, &work, sizeof work);
  run_each(blocks, threads, on_device);
  release(on_device);
}

}  // namespace suite
