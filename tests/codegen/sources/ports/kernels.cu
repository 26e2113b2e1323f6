// Calls as real programs make them.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/half.hpp>
#include <atomsmith/intrinsics.hpp>
#include <atomsmith/row.hpp>

namespace as = atomsmith;

#define KERNEL extern "C" __global__ void

KERNEL add_halves(__half2* cells, __half2 term) { as::intrinsics::atomicAdd(cells + threadIdx.x, term); }
KERNEL add_floats(float4* cells, float4 term, float4* old) {
  *old = as::intrinsics::atomicAdd(cells + threadIdx.x, term);
}

KERNEL reduce(float* cells, const int* keys) { as::reduce_add(cells + keys[threadIdx.x], 1.F); }

KERNEL pairs_apart(float* cells, const int* keys) {
  const int key = keys[threadIdx.x];
  as::reduce_row<as::op::add>([=](int k) { return cells + 2 * (key ^ k / 2 * 77) + k % 2; },
                              float4{1, 2, 3, 4}, as::key(key));
}

KERNEL wide_histogram(long long* cells, const int* keys) {
  using Combiner = as::block_combiner<as::op::add, long long, 256>;
  __shared__ Combiner::storage table;
  Combiner sums(table, cells, 256);
  sums.update(keys[threadIdx.x], keys[0]);
  sums.flush();
}
