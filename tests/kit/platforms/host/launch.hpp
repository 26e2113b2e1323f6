// Jobs and grids on the host's threads.
#pragma once

#include <algorithm>

#include "cells/table.hpp"
#include "harness/platform.hpp"

namespace suite {

template <class Calls>
void run_thread(const void* context, unsigned thread) {
  const Job& job = *static_cast<const Job*>(context);
  for (unsigned round = 0; round < job.rounds; ++round) {
    if (job.is_contended && round % rounds_per_pace == 0) keep_pace();
    Step& step = job.steps[round * job.blocks * job.threads + thread];
    Calls::make(job.arena + step.offset, step);
  }
}

template <class Calls>
void run_job(const Job& job) {
  const unsigned threads = job.blocks * job.threads;
  if (job.is_contended) return run_on_threads(threads, run_thread<Calls>, &job);
  for (unsigned thread = 0; thread < threads; ++thread) run_thread<Calls>(&job, thread);
}

/// 128 threads run at a time.
template <class Body, class... Arguments>
void run_grid(unsigned blocks, unsigned threads, Arguments... arguments) {
  const unsigned total = blocks * threads, workers = std::min(total, 128u);
  const auto work = [&](unsigned worker) {
    for (unsigned id = worker; id < total; id += workers) Body::run(id, total, arguments...);
  };
  using Work = decltype(work);
  run_on_threads(
      workers, [](const void* context, unsigned worker) { (*static_cast<Work*>(context))(worker); }, &work);
}

}  // namespace suite
