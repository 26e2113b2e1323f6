#pragma once

#include <atomsmith/scatter.hpp>

#include "../check.hpp"

namespace as = atomsmith;

#define CUDA(...) CHECK((__VA_ARGS__) == cudaSuccess)

/// It has no atomics of its size, so it takes locks.
struct tally {
  int count, spare[2];
};

struct add_tallies {
  static constexpr bool associative = true, commutative = true;

  __host__ __device__ tally operator()(tally old, tally operand) const {
    return old.count += operand.count, old;
  }
};

struct cycling {
  __host__ __device__ int operator[](size_t i) const { return static_cast<int>(i % 64); }
};

struct single_tallies {
  __host__ __device__ tally operator[](size_t) const { return {1, {}}; }
};

template <class T>
T* zeroed(size_t count) {
  T* memory = nullptr;
  CUDA(cudaMalloc(&memory, count * sizeof(T)));
  CUDA(cudaMemset(memory, 0, count * sizeof(T)));
  CUDA(cudaDeviceSynchronize());
  return memory;
}

template <class T>
T download(const T* address) {
  T value;
  CUDA(cudaDeviceSynchronize());
  CUDA(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

/// Sets `*cell` after about a tenth of a second.
static __global__ void slowly_set(int* cell, int value) {
  for (const long long start = clock64(); clock64() - start < 200'000'000;) {
  }
  *cell = value;
}

// other_file.cu has these.
__attribute__((visibility("default"))) void count_elsewhere(int* bins, const int* keys);
__attribute__((visibility("default"))) void tally_elsewhere(cudaStream_t stream, tally* cells);
