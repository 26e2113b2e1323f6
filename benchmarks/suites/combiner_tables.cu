// `block_combiner` with a table in dynamic shared memory, with rows, and with a wider type to accumulate in.
#include <algorithm>
#include <atomsmith/half.hpp>

#include "harness/persistent.cuh"
#include "harness/private_copies.cuh"

namespace bench {
namespace {

/// One block fills a multiprocessor's shared memory.
using Large = Grid<as::dynamic_slots, 1024, 1, 2>;
constexpr size_t most_bytes = 200 * kilo;

template <class Combiner, class T>
__global__ void __launch_bounds__(Large::threads) add_in_dynamic_table(ArraysOf<T> arrays, size_t bytes) {
  extern __shared__ uint4 memory[];
  Combiner sums(memory, bytes, arrays.cells, arrays.cell_count);
  for_each_update<Large>(Quads<u32>{arrays.keys}, Quads<T>{arrays.operands}, arrays.updates,
                         [&](u32 key, T operand) { sums.update(key, operand); });
  sums.flush();
}

template <class T, class... Options>
void launch_dynamic_table(const Arrays& arrays) {
  using Combiner = as::block_combiner<op::add, T, as::dynamic_slots, Options...>;
  // Room for a copy of each key for each lane, if there is so much.
  const size_t roomy = std::min<size_t>(Combiner::bytes_for(32 * size_t{arrays.cell_count}), 128 * kilo);
  const size_t bytes = std::max(roomy, std::min(Combiner::bytes_for(arrays.cell_count), most_bytes));
  const auto kernel = add_in_dynamic_table<Combiner, T>;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes));
  kernel<<<Large::blocks(), Large::threads, bytes>>>(arrays.as<T>(), bytes);
}

struct Triple {
  float items[3];
};

struct ThreeAtomicAdds {
  __device__ static void apply(Triple* cells, Triple operand) {
    for (int column = 0; column < 3; ++column) atomicAdd(cells->items + column, operand.items[column]);
  }
};

/// With `AsRows`, a triple has one key. Otherwise each of its values has its own, in a table of as many
/// bytes.
template <bool AsRows>
__global__ void __launch_bounds__(1024, 2) add_triples(ArraysOf<Triple> arrays) {
  using Combiner = std::conditional_t<AsRows, as::block_combiner<op::add, float[3], 2048>,
                                      as::block_combiner<op::add, float, 4096>>;
  __shared__ typename Combiner::storage table;
  Combiner sums(table, arrays.cells->items, arrays.cell_count * (AsRows ? 1 : 3));
  for (u32 i = thread_index(); i < arrays.updates; i += gridDim.x * blockDim.x) {
    const u32 key = arrays.keys[i];
    const Triple operand = arrays.operands[i];
    if constexpr (AsRows) {
      sums.update(key, operand.items);
    } else {
      for (u32 column = 0; column < 3; ++column) sums.update(3 * key + column, operand.items[column]);
    }
  }
  sums.flush();
}

template <bool AsRows>
void launch_triples(const Arrays& arrays) {
  add_triples<AsRows><<<2 * multiprocessors(), 1024>>>(arrays.as<Triple>());
}

}  // namespace

void run_suite() {
  const std::string title = "f32 add through block_combiner with dynamic_slots";
  constexpr Kernel dynamic{launch_dynamic_table<float>, false};
  for (const unsigned keys : {256U, 4 * kilo, 12 * kilo, 32 * kilo, 48 * kilo}) {
    compare<Add<float>>(title, random_among(keys),
                        {{"atomsmith", dynamic},
                         {"atomicAdd", in_global<AtomicAdd, float>, keys == 32 * kilo ? 3.5 : no_target},
                         {"private copies", {launch_private_copies, false}}});
  }
  for (const Pattern& pattern :
       {random_among(64 * kilo), random_among(mega), zipf_over(32 * kilo), zipf_over(mega)}) {
    compare<Add<float>>(title, pattern, {{"atomsmith", dynamic}, {"atomicAdd", in_global<AtomicAdd, float>}});
  }

  for (const Pattern& pattern :
       {random_among(kilo), zipf_over(mega), random_among(mega), sorted_runs(64, 0)}) {
    compare<AddFloats<Triple>>("rows of 3 f32 through block_combiner", pattern,
                               {{"atomsmith", {launch_triples<true>, false}},
                                {"atomicAdd", in_global<ThreeAtomicAdds, Triple>},
                                {"a key for each value", {launch_triples<false>, false}}});
  }

  compare<Add<__half>>("f16 add through block_combiner, accumulated in f32", random_among(4 * kilo),
                       {{"atomsmith", {launch_dynamic_table<__half, as::accumulate_in<float>>, false}},
                        {"atomicAdd", in_global<AtomicAdd, __half>}});
}

}  // namespace bench
