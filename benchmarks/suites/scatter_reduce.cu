// `scatter_reduce` on 16M values, beside the lower levels and kernels that were written for one pattern each.
#include <atomsmith/scatter.hpp>

#include <cub/device/device_reduce.cuh>

#include "harness/persistent.cuh"
#include "harness/private_copies.cuh"

namespace bench {
namespace {

template <class Op, class T, unsigned Calls = 1, class... Options>
void in_calls(const Arrays& all) {
  const ArraysOf<T> arrays = all.as<T>();
  const u32 count = arrays.updates / Calls;
  for (u32 first = 0; first < arrays.updates; first += count) {
    require(as::scatter_reduce<Op>(as::on_gpu{}, arrays.cells, arrays.cell_count, arrays.keys + first,
                                   arrays.operands + first, count, Options{}...));
  }
}

__global__ void only_read(ArraysOf<float> arrays) {
  float digest = 0;
  stream_through(arrays, [&](u32 key, float value) { digest += static_cast<float>(key) * value; });
  if (digest == 0.5F) *arrays.cells = digest;
}

void read_input(const Arrays& arrays) { only_read<<<8 * multiprocessors(), 256>>>(arrays.as<float>()); }

/// CUB writes one sum for each run, so the keys must count up from zero.
void sum_by_key_with_cub(const Arrays& all) {
  static Buffer scratch, found;
  const ArraysOf<float> arrays = all.as<float>();
  u32* const keys = found.reserve_for<u32>(arrays.cell_count + 1);
  std::size_t bytes = 0;
  const auto reduce = [&](void* memory) {
    check(cub::DeviceReduce::ReduceByKey(memory, bytes, arrays.keys, keys + 1, arrays.operands, arrays.cells,
                                         keys, ::cuda::std::plus<float>{}, arrays.updates));
  };
  reduce(nullptr);
  reduce(scratch.reserve(bytes));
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

Entry reading(double target) { return {"reading the input", {read_input, false, false}, target}; }

template <class T>
void reproducibly(const Pattern& pattern, double target) {
  using Ours = as::policy::reproducible_t;
  const Entry ordinary{"our ordinary sum", {in_calls<op::add, T>, false}};
  const Entry ours{"atomsmith", {in_calls<op::add, T, 1, Ours>, false}};
  if constexpr (sizeof(T) == 4)
    compare<Add<T>>("reproducible f32 add", pattern, {ours, reading(target), ordinary});
  else
    compare<Add<T>>("reproducible f64 add", pattern, {ours, ordinary});
}

void maximum(const Pattern& pattern) {
  beside_lower_levels<Max<float>, op::max>("f32 max", pattern, 0.9,
                                           Entry{"our sum", {in_calls<op::add, float>, false, false}, 0.85});
}

/// Makes three keys in ten -1, and adds their terms, so that the result can be checked.
__global__ void pad(ArraysOf<float> arrays, int* keys) {
  const u32 i = thread_index();
  const bool is_padding = scramble(~u64{i}) % 10 < 3;
  keys[i] = is_padding ? -1 : static_cast<int>(arrays.keys[i]);
  if (is_padding) atomicAdd(arrays.cells + arrays.keys[i], arrays.operands[i]);
}

template <bool Skips>
void with_padding(const Pattern& pattern) {
  static Buffer buffer;
  static int* const keys = buffer.reserve_for<int>(default_updates);
  const auto prepare = [](const Arrays& all) {
    pad<<<blocks_for(all.updates), block_threads>>>(all.as<float>(), keys);
  };
  const auto launch = [](const Arrays& all) {
    const ArraysOf<float> arrays = all.as<float>();
    const auto call = [&](auto... options) {
      require(as::scatter_reduce<op::add>(as::on_gpu{}, arrays.cells, arrays.cell_count, keys,
                                          arrays.operands, arrays.updates, options...));
    };
    if constexpr (Skips)
      call(as::skip_index{-1});
    else
      call();
  };
  compare<Add<float>>(Skips ? "f32 add with 30% skipped indices" : "f32 add with 30% bad indices", pattern,
                      {{"atomsmith", {launch, false, true, prepare}},
                       {"all indices good", {in_calls<op::add, float>, false}, 0.95}});
}

}  // namespace

void run_suite() {
  const Entry table{"by hand", {launch_private_copies, false}, no_target, "a table in shared memory"};
  for (const unsigned keys : {1U, 16U, 256U, 4 * kilo, 8 * kilo, 16 * kilo, 32 * kilo}) {
    add(random_among(keys), reading(0.8), table);
  }
  for (const unsigned keys : {48U, 64U, 128U, 192U, 256U, 1024U, 4096U, 10'240U, 16'384U, 65'536U}) {
    const double target = keys <= 128 ? 0.55 : keys <= 4096 ? 0.3 : keys <= 16'384 ? 0.18 : no_target;
    add(random_among(keys * kilo), reading(target), atomic_add(no_target));
  }

  for (const unsigned keys : {kilo, 32 * kilo, mega, 64 * mega}) add(zipf_over(keys));
  add(one_per_thread());
  const Entry cub{"CUB's ReduceByKey", {sum_by_key_with_cub, false}, 1};
  for (const unsigned length : {2U, 4U, 12U, 24U, 64U, 200U, 1000U, 64 * kilo})
    add(sorted_runs(length, std::min(13U, length / 2)), cub);
  for (const unsigned length : {3U, 10U, 100U}) {
    for (const unsigned keys : {32 * kilo, mega}) add(random_runs(length, keys));
  }
  add(cycle_of(12));
  beside_lower_levels<Add<float>, op::add>("f32 add of 64K values", random_among(mega, 64 * kilo), no_target);
  beside_lower_levels<Add<float>, op::add>("f32 add of 256K values", random_among(256, 256 * kilo),
                                           no_target);

  for (const unsigned keys : {4 * kilo, 32 * kilo, 128 * kilo, mega, 16 * mega}) maximum(random_among(keys));
  maximum(zipf_over(mega));

  for (const unsigned keys : {1U, 256U, 4 * kilo}) reproducibly<float>(random_among(keys), 0.7);
  for (const unsigned keys : {32 * kilo, 128 * kilo, mega, 4 * mega})
    reproducibly<float>(random_among(keys), 0.22);
  for (const Pattern& pattern : {random_among(16 * mega), zipf_over(mega)})
    reproducibly<float>(pattern, no_target);
  for (const unsigned keys : {256U, mega}) reproducibly<double>(random_among(keys), no_target);

  for (const unsigned keys : {32 * kilo, mega}) {
    with_padding<true>(random_among(keys));
    with_padding<false>(random_among(keys));
  }

  for (const unsigned keys : {256U, mega}) {
    compare<Add<float>>("f32 add of ten times the input", random_among(keys, 10 * default_updates),
                        {{"atomsmith", {in_calls<op::add, float>, false}},
                         {"ten calls on a tenth each", {in_calls<op::add, float, 10>, false}, 0.95}});
  }
}

}  // namespace bench
