// Jobs and grids as kernels on one SYCL queue.
#pragma once

#include "cells/table.hpp"
#include "harness/platform.hpp"

namespace suite {

/// It is out of order, as a queue is by default.
sycl::queue& queue();
inline void* default_stream() { return &queue(); }

struct Shape {
  unsigned x = 1, y = 1, z = 1;
};

/// Calls `work(block, thread)` in every work-item, and waits.
template <class Work>
void run_in_shape(Shape blocks, Shape threads, Work work) {
  const sycl::range<3> group(threads.z, threads.y, threads.x), groups(blocks.z, blocks.y, blocks.x);
  finish();
  queue().parallel_for(sycl::nd_range<3>(groups * group, group), [work](sycl::nd_item<3> item) {
    Work{work}(unsigned(item.get_group_linear_id()), unsigned(item.get_local_linear_id()));
  });
  finish();
}

inline void copy_words(void* to, const void* from, unsigned bytes, unsigned first, unsigned stride) {
#pragma unroll 1
  for (unsigned i = 4 * first; i < bytes; i += 4 * stride) {
    __builtin_memcpy(static_cast<char*>(to) + i, static_cast<const char*>(from) + i, 4);
  }
}

template <class Calls>
void run_job(const Job& given) {
  run_in_shape({given.blocks}, {given.threads}, [job = given](unsigned block, unsigned in_block) {
    auto& shared = shared_variable<Bits[largest_shared_slice / sizeof(Bits)]>();
    Bits stack[largest_stack_slice / sizeof(Bits)];
    const unsigned thread = block * job.threads + in_block;
    const bool in_shared = job.memory == Memory::shared, on_stack = job.memory == Memory::stack;
    const unsigned start = in_shared ? block * job.slice : on_stack ? thread * job.slice : 0;
    unsigned char* const home = job.arena + start;
    void* const window = in_shared ? shared : on_stack ? stack : static_cast<void*>(home);
    const unsigned staged = in_shared || on_stack ? job.slice : 0;
    const unsigned first = in_shared ? in_block : 0, stride = in_shared ? job.threads : 1;

    copy_words(window, home, staged, first, stride);
    sync_block();
#pragma unroll 1
    for (unsigned round = 0; round < job.rounds; ++round) {
      Step& step = job.steps[round * job.blocks * job.threads + thread];
      Calls::make(static_cast<unsigned char*>(window) + (step.offset - start), step);
    }
    sync_block();
    copy_words(home, window, staged, first, stride);
  });
}

template <class Body, class... Arguments>
void run_on_copies(const sycl::nd_item<1>& item, Arguments... arguments) {
  Body::run(unsigned(item.get_global_id(0)), unsigned(item.get_global_range(0)), arguments...);
}

template <class Body, class... Arguments>
void run_grid(unsigned blocks, unsigned threads, Arguments... arguments) {
  finish();
  queue().parallel_for(sycl::nd_range<1>(std::size_t(blocks) * threads, threads),
                       [=](sycl::nd_item<1> item) { run_on_copies<Body>(item, arguments...); });
}

}  // namespace suite
