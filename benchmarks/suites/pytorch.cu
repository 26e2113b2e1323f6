// `scatter_reduce` on PyTorch's tensors, for pytorch.py to load. Each function returns null or the text of an
// error.
#include <atomsmith/half.hpp>
#include <atomsmith/scatter.hpp>

namespace {

namespace as = atomsmith;
using std::size_t;

template <class Op, class T, class Index, class... Options>
const char* scatter(void* out, size_t size, const void* index, const void* values, size_t count,
                    Options... options) {
  const auto status =
      as::scatter_reduce<Op>(as::on_gpu{}, static_cast<T*>(out), size, static_cast<const Index*>(index),
                             static_cast<const T*>(values), count, options...);
  return status.error() == as::scatter_error::none ? nullptr : status.message();
}

constexpr unsigned width = 128, quads_in_row = width / 4;

/// By hand: a warp takes a row, in 16-byte instructions. Rows that win one of the `Slots` add up in shared
/// memory.
template <unsigned Slots>
__global__ void __launch_bounds__(1024)
    add_rows(float4* out, const long long* index, const float4* values, size_t count) {
#if __CUDA_ARCH__ >= 900
  extern __shared__ float cache[];
  __shared__ unsigned owners[Slots + 1];
  constexpr unsigned nobody = ~0U;
  const unsigned lane = threadIdx.x % quads_in_row, warp = threadIdx.x / quads_in_row,
                 warps = blockDim.x / quads_in_row;
  if constexpr (Slots != 0) {
    for (unsigned i = threadIdx.x; i < Slots * width; i += blockDim.x) cache[i] = 0;
    if (threadIdx.x < Slots) owners[threadIdx.x] = nobody;
    __syncthreads();
  }
  for (size_t row = blockIdx.x * warps + warp; row < count; row += gridDim.x * warps) {
    const float4 quad = __ldcs(values + row * quads_in_row + lane);
    const auto key = static_cast<unsigned>(index[row]);
    if constexpr (Slots != 0) {
      const unsigned slot = (key * 0x9E3779B1U >> 16) * Slots >> 16;
      unsigned owner = *static_cast<volatile unsigned*>(owners + slot);
      if (owner == nobody) owner = atomicCAS(owners + slot, nobody, key);
      if (owner == nobody || owner == key) {
        const float parts[] = {quad.x, quad.y, quad.z, quad.w};
#pragma unroll
        for (unsigned k = 0; k < 4; ++k) atomicAdd(cache + slot * width + k * quads_in_row + lane, parts[k]);
        continue;
      }
    }
    atomicAdd(out + size_t{key} * quads_in_row + lane, quad);
  }
  if constexpr (Slots != 0) {
    __syncthreads();
    for (unsigned slot = warp; slot < Slots; slot += warps) {
      const float* const parts = cache + slot * width + lane;
      const float4 quad{parts[0], parts[quads_in_row], parts[2 * quads_in_row], parts[3 * quads_in_row]};
      if (owners[slot] != nobody) atomicAdd(out + size_t{owners[slot]} * quads_in_row + lane, quad);
    }
  }
#endif
}

template <unsigned Slots>
const char* rows_by_hand(void* out, const void* index, const void* values, size_t count) {
  int processors = 0;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  constexpr unsigned bytes = Slots * width * sizeof(float), threads = Slots != 0 ? 1024 : 256;
  cudaFuncSetAttribute(add_rows<Slots>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  const auto blocks = static_cast<unsigned>(Slots != 0 ? 2 * processors : count * quads_in_row / threads);
  add_rows<Slots><<<blocks, threads, bytes>>>(static_cast<float4*>(out), static_cast<const long long*>(index),
                                              static_cast<const float4*>(values), count);
  const cudaError_t status = cudaGetLastError();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

}  // namespace

#define FUNCTION(name)                                                                            \
  extern "C" const char* name(void* out, [[maybe_unused]] size_t size, void* index, void* values, \
                              size_t count)

FUNCTION(sum_int32) { return scatter<as::op::add, float, int>(out, size, index, values, count); }
FUNCTION(sum_int64) { return scatter<as::op::add, float, long long>(out, size, index, values, count); }
FUNCTION(amax_int32) { return scatter<as::op::fmaximum, float, int>(out, size, index, values, count); }
FUNCTION(reproducible_int32) {
  return scatter<as::op::add, float, int>(out, size, index, values, count, as::policy::reproducible);
}
FUNCTION(rows_float32) {
  return scatter<as::op::add, float, long long>(out, size, index, values, count, as::row_width{width});
}
FUNCTION(rows_bfloat16) {
  return scatter<as::op::add, __nv_bfloat16, long long>(out, size, index, values, count,
                                                        as::row_width{width});
}
FUNCTION(reproducible_rows) {
  return scatter<as::op::add, float, long long>(out, size, index, values, count, as::row_width{width},
                                                as::policy::reproducible);
}
FUNCTION(rows_in_vectors) { return rows_by_hand<0>(out, index, values, count); }
FUNCTION(rows_through_cache) { return rows_by_hand<128>(out, index, values, count); }
