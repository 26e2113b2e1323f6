// The little that differs between CUDA, HIP and the host: memory and launches. On the host, a block is one
// std::thread.
#pragma once

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define EXAMPLE_RUNTIME(name) hip##name
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#define EXAMPLE_RUNTIME(name) cuda##name
#else
#include <thread>
#endif

#include <atomsmith/atomic.hpp>
#include <atomsmith/index.hpp>
#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

namespace example {

struct shape {
  unsigned blocks;
  unsigned threads_per_block;
};

#ifdef EXAMPLE_RUNTIME

#define EXAMPLE_KERNEL __global__
#define EXAMPLE_DEVICE __device__
#define EXAMPLE_SHARED __shared__

inline constexpr shape whole_machine{256, 256};

__device__ inline std::size_t thread() {
  return atomsmith::index_in(atomsmith::origin::grid, atomsmith::unit::threads);
}
__device__ inline std::size_t threads() {
  return atomsmith::count_in(atomsmith::origin::grid, atomsmith::unit::threads);
}
__device__ inline std::size_t block() {
  return atomsmith::index_in(atomsmith::origin::grid, atomsmith::unit::blocks);
}
__device__ inline void sync_block() {
#ifdef __AMDGCN__
  // The `__syncthreads` of HIP 5's headers calls a function that ROCm 6's device libraries lack.
  atomsmith::fence(atomsmith::order::release, atomsmith::scope::block);
  __builtin_amdgcn_s_barrier();
  atomsmith::fence(atomsmith::order::acquire, atomsmith::scope::block);
#else
  __syncthreads();
#endif
}

inline void check(EXAMPLE_RUNTIME(Error_t) status) {
  if (status != EXAMPLE_RUNTIME(Success)) throw std::runtime_error(EXAMPLE_RUNTIME(GetErrorString)(status));
}

inline bool has_device() {
  int count = 0;
  return EXAMPLE_RUNTIME(GetDeviceCount)(&count) == EXAMPLE_RUNTIME(Success) && count > 0;
}

/// Runs a kernel to its end.
template <class... Parameters, class... Arguments>
void launch(shape grid, void (*kernel)(Parameters...), Arguments... arguments) {
  kernel<<<grid.blocks, grid.threads_per_block>>>(arguments...);
  check(EXAMPLE_RUNTIME(GetLastError)());
  check(EXAMPLE_RUNTIME(DeviceSynchronize)());
}

/// A copy of a vector where kernels can reach it.
template <class T>
class buffer {
 public:
  explicit buffer(const std::vector<T>& values) : size_(values.size()) {
    if (size_ == 0) return;
    check(EXAMPLE_RUNTIME(Malloc)(&data_, bytes()));
    check(EXAMPLE_RUNTIME(Memcpy)(data_, values.data(), bytes(), EXAMPLE_RUNTIME(MemcpyHostToDevice)));
  }
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  ~buffer() { static_cast<void>(EXAMPLE_RUNTIME(Free)(data_)); }

  T* data() { return data_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    if (size_ == 0) return values;
    check(EXAMPLE_RUNTIME(Memcpy)(values.data(), data_, bytes(), EXAMPLE_RUNTIME(MemcpyDeviceToHost)));
    return values;
  }

 private:
  std::size_t bytes() const { return size_ * sizeof(T); }

  T* data_ = nullptr;
  std::size_t size_;
};

#else

#define EXAMPLE_KERNEL
#define EXAMPLE_DEVICE
#define EXAMPLE_SHARED

inline constexpr shape whole_machine{4, 1};

inline thread_local std::size_t this_thread = 0;
inline thread_local std::size_t thread_count = 1;

inline std::size_t thread() { return this_thread; }
inline std::size_t threads() { return thread_count; }
inline std::size_t block() { return this_thread; }
inline void sync_block() {}
inline bool has_device() { return true; }

/// Runs a kernel to its end.
template <class... Parameters, class... Arguments>
void launch(shape grid, void (*kernel)(Parameters...), Arguments... arguments) {
  std::vector<std::thread> workers;
  workers.reserve(grid.blocks);
  for (unsigned index = 0; index < grid.blocks; ++index) {
    workers.emplace_back([=] {
      this_thread = index;
      thread_count = grid.blocks;
      kernel(arguments...);
    });
  }
  for (std::thread& worker : workers) worker.join();
}

/// A copy of a vector where kernels can reach it.
template <class T>
class buffer {
 public:
  explicit buffer(std::vector<T> values) : values_(std::move(values)) {}

  T* data() { return values_.data(); }
  std::vector<T> read() const { return values_; }

 private:
  std::vector<T> values_;
};

#endif

}  // namespace example
