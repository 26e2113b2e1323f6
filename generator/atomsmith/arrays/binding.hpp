// What every kernel of atomsmith.arrays shares. _kernel.py writes the rest, and fills in a `request`.
// The file that includes this has given the spec's namespace the name `atomsmith_arrays::as`.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define ATOMSMITH_ARRAYS_HOST_DEVICE __host__ __device__
#else
#define ATOMSMITH_ARRAYS_HOST_DEVICE
#endif

#define ATOMSMITH_ARRAYS_EXPORT extern "C" __attribute__((visibility("default")))

namespace atomsmith_arrays {

/// The elements of an array with any strides, by their place in C order.
template <class T, int Rank>
struct strided {
  struct axis {
    std::size_t extent;
    std::ptrdiff_t stride_in_bytes;
  };

  const char* first;
  axis axes[Rank];

  ATOMSMITH_ARRAYS_HOST_DEVICE T operator[](std::size_t place) const {
    const char* element = first;
    for (int inner = Rank - 1; inner > 0; --inner) {
      element += static_cast<std::ptrdiff_t>(place % axes[inner].extent) * axes[inner].stride_in_bytes;
      place /= axes[inner].extent;
    }
    element += static_cast<std::ptrdiff_t>(place) * axes[0].stride_in_bytes;
#ifdef __CUDA_ARCH__
    return *reinterpret_cast<const T*>(element);
#else
    T value;  // A field of NumPy's packed records is not aligned.
    __builtin_memcpy(static_cast<void*>(&value), element, sizeof(T));
    return value;
#endif
  }
};

/// All members are 64-bit words, so that Python needs no rules of layout.
template <class Cell, class Position, class Index, class Values>
struct request {
  void* scratch;
  std::size_t scratch_bytes;
  std::uint64_t stream_or_threads;
  std::uint64_t waits;
  std::size_t size;
  std::size_t count;
  std::size_t width;
  Cell* out;
  Position* positions;
  Index index;
  Values values;
};

/// As `Outcome` in _kernel.py.
enum class outcome { done, bad_index, bad_argument, no_memory, launch_failed };

inline outcome outcome_of(as::scatter_error error) {
  switch (error) {
    case as::scatter_error::none: return outcome::done;
    case as::scatter_error::bad_index: return outcome::bad_index;
    case as::scatter_error::bad_argument: return outcome::bad_argument;
    case as::scatter_error::no_memory: return outcome::no_memory;
    case as::scatter_error::launch_failed: break;
  }
  return outcome::launch_failed;
}

#ifdef __CUDACC__
using as::detail::scatter::widths;

template <widths Widths>
as::detail::scatter::on_gpu_for<Widths> on_gpu(std::uint64_t stream) {
  return {{reinterpret_cast<void*>(stream)}};
}

/// A stream that is being captured in a graph runs nothing yet, and waiting for it would spoil the capture.
inline bool can_wait(std::uint64_t stream) {
  auto capture = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(reinterpret_cast<cudaStream_t>(stream), &capture) != cudaSuccess ||
         capture == cudaStreamCaptureStatusNone;
}
#endif

inline thread_local const char* last_message = "";

inline outcome finish(as::scatter_status status, bool waits) {
  const as::scatter_error error = waits ? status.wait() : status.error();
  last_message = status.message();
  return outcome_of(error);
}

ATOMSMITH_ARRAYS_EXPORT const char* message() { return last_message; }

}  // namespace atomsmith_arrays
