// Lets each example run on the GPU when nvcc builds it, and on CPU threads otherwise.
#pragma once

#include <cstdio>
#include <cstdlib>
#ifndef __CUDACC__
#include <thread>
#include <vector>
#endif

constexpr int thread_count = 64;

inline void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(EXIT_FAILURE);
}

#ifdef __CUDACC__
template <class State>
__global__ void work_on(State* state) {
  state->work(static_cast<int>(threadIdx.x));
}

/// Calls `state.work(thread)` from `thread_count` threads at once.
template <class State>
void in_parallel(State& state) {
  State* copy = nullptr;
  expect(cudaMalloc(&copy, sizeof state) == cudaSuccess, "allocating on the GPU");
  expect(cudaMemcpy(copy, &state, sizeof state, cudaMemcpyHostToDevice) == cudaSuccess, "copying in");
  work_on<<<1, thread_count>>>(copy);
  expect(cudaGetLastError() == cudaSuccess, "launching");
  expect(cudaMemcpy(&state, copy, sizeof state, cudaMemcpyDeviceToHost) == cudaSuccess, "copying out");
  expect(cudaFree(copy) == cudaSuccess, "freeing");
}
#else
/// Calls `state.work(thread)` from `thread_count` threads at once.
template <class State>
void in_parallel(State& state) {
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&state, thread] { state.work(thread); });
  }
  for (auto& thread : threads) thread.join();
}
#endif
