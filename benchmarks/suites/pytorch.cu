// `block_combiner` on PyTorch's tensors, for pytorch.py to load. Both return a `cudaError_t`.
#include "harness/persistent.cuh"

using namespace bench;

extern "C" int scatter_sum(float* cells, const i64* keys, const float* operands, u32 updates) {
  launch_combiner<op::add>(cells, keys, Quads<float>{operands}, updates);
  return cudaGetLastError();
}

extern "C" int scatter_amax(float* cells, const i64* keys, const float* operands, u32 updates) {
  launch_combiner<op::max>(cells, keys, Quads<float>{operands}, updates);
  return cudaGetLastError();
}
