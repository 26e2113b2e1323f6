// Device memory, timing and checks of results.
#pragma once

#include "measure.hpp"
#include "rules.hpp"

namespace bench {

constexpr unsigned block_threads = 256;

/// Throws unless a CUDA call succeeded.
void check(cudaError_t status);

unsigned multiprocessors();

inline unsigned blocks_for(std::size_t threads) {
  return static_cast<unsigned>((threads + block_threads - 1) / block_threads);
}

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

namespace detail {

template <class T>
__global__ void fill(T* cells, u32 count, T value) {
  if (thread_index() < count) cells[thread_index()] = value;
}

template <class Got, class Wanted>
__global__ void count_distant(const Got* got, const Wanted* wanted, u32 size, double tolerance, u64* count) {
  if (thread_index() >= size) return;
  const double found = got[thread_index()], right = wanted[thread_index()];
  if (found != right && !(fabs(found - right) <= tolerance)) atomicAdd(count, 1);
}

}  // namespace detail

template <class T>
void fill(T* cells, u32 count, T value) {
  detail::fill<<<blocks_for(count), block_threads>>>(cells, count, value);
}

template <class T>
void clear(T* items, std::size_t count) {
  check(cudaMemsetAsync(items, 0, count * sizeof(T)));
}

/// Device memory that grows on demand. Cases reuse it, as allocating takes longer than most of them.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  /// The contents are unspecified after growing.
  void* reserve(std::size_t bytes);

  template <class T>
  T* reserve_for(std::size_t count) {
    return static_cast<T*>(reserve(count * sizeof(T)));
  }

  template <class T>
  T* zeros(std::size_t count) {
    T* const items = reserve_for<T>(count);
    clear(items, count);
    return items;
  }

  template <class T>
  T* upload(const std::vector<T>& items) {
    T* const copy = reserve_for<T>(items.size());
    check(cudaMemcpy(copy, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
  }

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// The microseconds between two events around what `launch` enqueues.
double time_on_device(const std::function<void()>& launch);

/// Gives `launch` a zeroed counter in device memory, and returns what it left there.
u64 tally_on_device(const std::function<void(u64*)>& launch);

/// `count` tallies the results that have this `fault`. Throws `WrongResult` if there are any.
void require_none(const char* fault, const std::function<void(u64*)>& count);

/// Throws `WrongResult` unless the two arrays on the device agree to within the `tolerance`.
template <class Got, class Wanted>
void require_close(const Got* got, const Wanted* wanted, u32 size, double tolerance = 0) {
  require_none("cells differ from the reference", [&](u64* count) {
    detail::count_distant<<<blocks_for(size), block_threads>>>(got, wanted, size, tolerance, count);
  });
}

}  // namespace bench
