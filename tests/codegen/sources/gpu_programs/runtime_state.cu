// A status belongs to its own call, and a call leaves the rest of the process alone.
#include <cuda_runtime.h>

#ifdef WITHOUT_POOLS
// Makes this GPU one that has no memory pools.
inline cudaError_t attribute_without_pools(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t status = cudaDeviceGetAttribute(value, attribute, device);
  if (attribute == cudaDevAttrMemoryPoolsSupported) *value = 0;
  return status;
}
#define cudaDeviceGetAttribute attribute_without_pools
#define cudaMemPoolCreate(...) cudaErrorNotSupported
#endif

#include <thread>
#include <vector>

#include "common.cuh"

using error = as::scatter_error;

struct arrays {
  int* key = zeroed<int>(1);
  int* bins = zeroed<int>(1);

  explicit arrays(int first_key) { CUDA(cudaMemcpy(key, &first_key, sizeof(int), cudaMemcpyHostToDevice)); }

  as::scatter_status count(cudaStream_t stream = nullptr) const {
    return as::scatter_count(as::on_gpu{stream}, bins, 1, key, 1);
  }
  /// It takes scratch memory.
  as::scatter_status average(cudaStream_t stream = nullptr) const {
    return as::scatter_mean(as::on_gpu{stream}, bins, 1, key, cycling{}, 1);
  }
};

cudaStream_t new_stream() {
  cudaStream_t stream;
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

/// It comes first, so that the library also allocates its own memory during the capture.
void leaves_another_threads_capture_alone() {
  const arrays good(0);
  const cudaStream_t captured = new_stream(), other = new_stream();
  cudaGraph_t graph;
  CUDA(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  slowly_set<<<1, 1, 0, captured>>>(good.key, 0);
  std::thread([&] { CHECK(good.average(other).wait() == error::none); }).join();
  CUDA(cudaStreamEndCapture(captured, &graph));
}

void waits_from_another_thread() {
  const arrays spoiled(0);
  CHECK(spoiled.count().wait() == error::none);
  slowly_set<<<1, 1>>>(spoiled.key, 7);
  as::scatter_status status = spoiled.count();
  std::thread([&] { CHECK(status.wait() == error::bad_index); }).join();
}

void blames_only_bad_calls() {
  const arrays good(0), bad(-1);
  CUDA(cudaDeviceSynchronize());
  const cudaStream_t stream = new_stream();
  as::scatter_status first = good.count(stream);
  for (int call = 0; call < 3000; ++call) bad.count(stream);
  std::vector<as::scatter_status> kept;
  for (int call = 0; call < 3000; ++call) kept.push_back((call % 3 == 0 ? bad : good).count(stream));
  CHECK(first.wait() == error::none);
  for (int call = 0; call < 3000; ++call)
    CHECK(kept[call].wait() == (call % 3 == 0 ? error::bad_index : error::none));
}

void streams_share_locked_cells() {
  tally* const cells = zeroed<tally>(64);
  const cudaStream_t streams[] = {new_stream(), new_stream()};
  for (int call = 0; call < 100; ++call) {
    as::scatter_reduce<add_tallies>(as::on_gpu{streams[call % 2]}, cells, 64, cycling{}, single_tallies{},
                                    6400);
  }
  for (int k = 0; k < 64; ++k) CHECK(download(cells + k).count == 10'000);
}

void survives_a_reset() {
  as::scatter_status earlier = arrays(0).count();
  CUDA(cudaDeviceReset());
  // These may get the addresses that the library had, and must stay zero.
  std::vector<long long*> others;
  for (int k = 0; k < 64; ++k) others.push_back(zeroed<long long>(64));
  CHECK(arrays(0).average().wait() == error::none);
  CHECK(arrays(-1).count().wait() == error::bad_index);
  streams_share_locked_cells();
  CHECK(earlier.wait() == error::launch_failed);
  for (const long long* const each : others) CHECK(download(each) == 0);
}

int main() {
  leaves_another_threads_capture_alone();
  waits_from_another_thread();
  blames_only_bad_calls();
  streams_share_locked_cells();
  survives_a_reset();
}
