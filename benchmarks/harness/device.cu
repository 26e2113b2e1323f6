#include "device.cuh"

namespace bench {
namespace {

/// Keeps the GPU busy while the host enqueues the timed work, so that launch latency is not timed.
__global__ void hold() {
  const long long start = clock64();
  while (clock64() - start < 80'000) {
  }
}

cudaEvent_t create_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return event;
}

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void* Buffer::reserve(std::size_t bytes) {
  if (bytes > bytes_) {
    check(cudaFree(data_));
    check(cudaMalloc(&data_, bytes));
    bytes_ = bytes;
  }
  return data_;
}

double time_on_device(const std::function<void()>& launch) {
  static const cudaEvent_t start = create_event();
  static const cudaEvent_t stop = create_event();
  hold<<<1, 1>>>();
  check(cudaEventRecord(start));
  launch();
  check(cudaGetLastError());
  check(cudaEventRecord(stop));
  check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  return 1000.0 * milliseconds;
}

u64 tally_on_device(const std::function<void(u64*)>& launch) {
  static Buffer buffer;
  u64* const counter = buffer.zeros<u64>(1);
  launch(counter);
  check(cudaGetLastError());
  u64 tally = 0;
  check(cudaMemcpy(&tally, counter, sizeof tally, cudaMemcpyDeviceToHost));
  return tally;
}

void require_none(const char* fault, const std::function<void(u64*)>& count) {
  if (const u64 wrong = tally_on_device(count)) throw WrongResult(std::to_string(wrong) + " " + fault);
}

unsigned multiprocessors() {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return static_cast<unsigned>(count);
}

}  // namespace bench
