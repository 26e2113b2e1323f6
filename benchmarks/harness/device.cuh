// Device memory and timing.
#pragma once

#include <cstddef>
#include <functional>

namespace bench {

constexpr unsigned block_threads = 256;

/// Throws unless a CUDA call succeeded.
void check(cudaError_t status);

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

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// The microseconds between two events around what `launch` enqueues.
double time_on_device(const std::function<void()>& launch);

/// Gives `launch` a zeroed counter in device memory, and returns what it left there.
unsigned long long tally_on_device(const std::function<void(unsigned long long*)>& launch);

unsigned multiprocessors();

inline unsigned blocks_for(std::size_t threads) {
  return static_cast<unsigned>((threads + block_threads - 1) / block_threads);
}

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

}  // namespace bench
