// `scatter_reduce` on 16M values, beside the lower levels and kernels that were written for one pattern each.
#include <atomsmith/scatter.hpp>

#include "harness/persistent.cuh"

namespace bench {
namespace {

void require(const as::scatter_status& status) {
  if (status.error() != as::scatter_error::none) throw std::runtime_error(status.message());
}

template <class Op, class T, unsigned Calls = 1>
void in_calls(const Arrays& all) {
  const ArraysOf<T> arrays = all.as<T>();
  const u32 count = arrays.updates / Calls;
  for (u32 first = 0; first < arrays.updates; first += count) {
    require(as::scatter_reduce<Op>(as::on_gpu{}, arrays.cells, arrays.cell_count, arrays.keys + first,
                                   arrays.operands + first, count));
  }
}

template <class Visit>
__device__ void stream_through(const ArraysOf<float>& arrays, Visit visit) {
  for (u32 i = thread_index(); i < arrays.updates / 4; i += gridDim.x * blockDim.x) {
    const uint4 keys = __ldcs(reinterpret_cast<const uint4*>(arrays.keys) + i);
    const float4 values = __ldcs(reinterpret_cast<const float4*>(arrays.operands) + i);
    visit(keys.x, values.x);
    visit(keys.y, values.y);
    visit(keys.z, values.z);
    visit(keys.w, values.w);
  }
}

__global__ void only_read(ArraysOf<float> arrays) {
  float digest = 0;
  stream_through(arrays, [&](u32 key, float value) { digest += static_cast<float>(key) * value; });
  if (digest == 0.5F) *arrays.cells = digest;
}

void read_input(const Arrays& arrays) { only_read<<<8 * multiprocessors(), 256>>>(arrays.as<float>()); }

__global__ void __launch_bounds__(1024) add_in_table(ArraysOf<float> arrays, u32 copies) {
  extern __shared__ float4 quads[];
  float* const table = &quads->x;
  for (u32 i = threadIdx.x; i < arrays.cell_count * copies; i += blockDim.x) table[i] = 0;
  __syncthreads();
  float* const own = table + (threadIdx.x & (copies - 1));
  stream_through(arrays, [&](u32 key, float value) { atomicAdd(own + key * copies, value); });
  __syncthreads();
#if __CUDA_ARCH__ >= 900
  if (copies == 1) {
    auto* const out = reinterpret_cast<float4*>(arrays.cells);
    for (u32 i = threadIdx.x; i < arrays.cell_count / 4; i += blockDim.x) atomicAdd(out + i, quads[i]);
    return;
  }
#endif
  for (u32 cell = threadIdx.x; cell < arrays.cell_count; cell += blockDim.x) {
    float total = 0;
    for (u32 copy = 0; copy < copies; ++copy) total += table[cell * copies + ((cell + copy) & (copies - 1))];
    atomicAdd(arrays.cells + cell, total);
  }
}

void with_private_table(const Arrays& all) {
  const ArraysOf<float> arrays = all.as<float>();
  const u32 copies = std::clamp(16 * kilo / arrays.cell_count, 1U, 32U),
            bytes = arrays.cell_count * copies * 4;
  check(cudaFuncSetAttribute(add_in_table, cudaFuncAttributeMaxDynamicSharedMemorySize, 128 * kilo));
  add_in_table<<<multiprocessors() * (bytes <= 64 * kilo ? 2 : 1), 1024, bytes>>>(arrays, copies);
}

constexpr u32 slice_cells = 8 * mega;

__global__ void add_slice(ArraysOf<float> arrays, u32 slice) {
  stream_through(arrays, [&](u32 key, float value) {
    if (key / slice_cells == slice) atomicAdd(arrays.cells + key, value);
  });
}

void in_slices(const Arrays& all) {
  const ArraysOf<float> arrays = all.as<float>();
  for (u32 slice = 0; slice * slice_cells < arrays.cell_count; ++slice) {
    add_slice<<<8 * multiprocessors(), 256>>>(arrays, slice);
  }
}

template <class Op, class T>
__global__ void __launch_bounds__(1024) through_large_combiner(ArraysOf<T> arrays, u32 bytes) {
  extern __shared__ float4 quads[];
  as::block_combiner<Op, T, as::dynamic_slots> combiner(quads, bytes, arrays.cells, arrays.cell_count);
  for_each_update<Grid<0, 1024, 1>>(Quads<u32>{arrays.keys}, Quads<T>{arrays.operands}, arrays.updates,
                                    [&](u32 key, T operand) { combiner.update(key, operand); });
  combiner.flush();
}

template <class Op, class T>
void with_large_combiner(const Arrays& arrays) {
  constexpr u32 bytes = 128 * kilo;
  check(cudaFuncSetAttribute(through_large_combiner<Op, T>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             bytes));
  through_large_combiner<Op, T><<<multiprocessors(), 1024, bytes>>>(arrays.as<T>(), bytes);
}

template <class R, class Op, class... More>
void beside_lower_levels(const std::string& title, const Pattern& pattern, double target, More... more) {
  using T = typename R::Value;
  const char* const lower = "the best lower level";
  compare<R>(title, pattern,
             {{"atomsmith", {in_calls<Op, T>, false}},
              {lower, in_global<Reduce<Op>, T>, target, "reduce_op"},
              {lower, through_combiner<Op, T, Grid<>>, target, "a small combiner"},
              {lower, {with_large_combiner<Op, T>, false}, target, "a large combiner"},
              more...});
}

template <class... More>
void add(const Pattern& pattern, More... more) {
  beside_lower_levels<Add<float>, op::add>("f32 add", pattern, 0.9, more...);
}

Entry atomic_add(double target) { return {"atomicAdd", in_global<AtomicAdd, float>, target}; }

}  // namespace

void run_suite() {
  const Entry reading{"reading the input", {read_input, false, false}, 0.75};
  const Entry table{"by hand", {with_private_table, false}, no_target, "a table in shared memory"};
  const Entry slices{"by hand", {in_slices, false}, no_target, "slices"};
  for (const unsigned keys : {1U, 16U, 256U, 4 * kilo, 8 * kilo, 16 * kilo, 32 * kilo}) {
    add(random_among(keys), reading, table);
  }
  for (const unsigned keys : {48 * kilo, 64 * kilo}) add(random_among(keys), atomic_add(no_target));
  for (const unsigned keys : {128 * kilo, mega, 4 * mega}) add(random_among(keys), atomic_add(0.95));
  add(random_among(10 * mega), atomic_add(no_target), slices);
  add(random_among(16 * mega), atomic_add(1.5), slices);
  add(random_among(64 * mega), atomic_add(no_target), slices);

  for (const unsigned keys : {kilo, 32 * kilo, mega, 64 * mega}) add(zipf_over(keys));
  add(one_per_thread());
  for (const unsigned length : {2U, 4U, 12U, 24U, 64U, 200U, 1000U, 64 * kilo}) add(sorted_runs(length, 13));
  for (const unsigned length : {3U, 10U, 100U}) {
    for (const unsigned keys : {32 * kilo, mega}) add(random_runs(length, keys));
  }
  add(cycle_of(12));
  beside_lower_levels<Add<float>, op::add>("f32 add of 64K values", random_among(mega, 64 * kilo), no_target);
  beside_lower_levels<Add<float>, op::add>("f32 add of 256K values", random_among(256, 256 * kilo),
                                           no_target);

  for (const Pattern& pattern :
       {random_among(256), random_among(32 * kilo), random_among(mega), zipf_over(mega)}) {
    beside_lower_levels<Max<float>, op::max>("f32 max", pattern, 0.9);
  }

  for (const unsigned keys : {256U, mega}) {
    compare<Add<float>>("f32 add of ten times the input", random_among(keys, 10 * default_updates),
                        {{"atomsmith", {in_calls<op::add, float>, false}},
                         {"ten calls on a tenth each", {in_calls<op::add, float, 10>, false}, 0.95}});
  }
}

}  // namespace bench
