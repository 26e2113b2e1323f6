// Scatter-add through `block_combiner`, beside `atomicAdd` in the better of two kernel shapes.
#include "harness/libcudacxx.cuh"
#include "harness/persistent.cuh"

namespace bench {
namespace {

template <size_t Size = ~size_t{0}>
void scatter_add(const Pattern& pattern, double target) {
  const std::string told = Size == ~size_t{0} ? "" : " that knows the size";
  compare<Add<float>>("f32 add through block_combiner" + told, pattern,
                      {{"atomsmith", through_combiner<op::add, float, Grid<>, Size>},
                       {"atomicAdd", in_global<AtomicAdd, float>, target, "one per thread"},
                       {"atomicAdd", on_persistent_grid<AtomicAdd, float>, target, "persistent grid"}});
}

/// One load in flight for each thread, and neighbouring updates in neighbouring lanes.
__global__ void __launch_bounds__(1024, 2) add_in_plain_loop(ArraysOf<float> arrays) {
  using Combiner = as::block_combiner<op::add, float, 4096>;
  __shared__ Combiner::storage table;
  Combiner sums(table, arrays.cells, arrays.cell_count);
  for (u32 i = thread_index(); i < arrays.updates; i += gridDim.x * blockDim.x) {
    sums.update(arrays.keys[i], arrays.operands[i]);
  }
  sums.flush();
}

void launch_plain_loop(const Arrays& arrays) {
  add_in_plain_loop<<<2 * multiprocessors(), 1024>>>(arrays.as<float>());
}

/// Where a table has little or nothing to give.
void add_without_repeats(const Pattern& pattern) {
  compare<Add<float>>("f32 add through block_combiner in a plain loop", pattern,
                      {{"atomsmith", {launch_plain_loop, false}},
                       {"atomicAdd", in_global<AtomicAdd, float>},
                       {"reduce_add", in_global<Reduce<op::add>, float>}});
}

}  // namespace

void run_suite() {
  scatter_add(one_address(), 350);
  scatter_add(random_among(256), 50);
  scatter_add<256>(random_among(256), 50);
  scatter_add(zipf_over(mega), 11);
  scatter_add(random_among(mega), 0.97);

  add_without_repeats(one_per_thread());
  for (const unsigned length : {2, 3, 4, 6, 8, 16, 64, 1000}) add_without_repeats(sorted_runs(length, 0));

  compare<Max<float>>("f32 max through block_combiner that knows the size", random_among(256),
                      {{"atomsmith", through_combiner<op::max, float, Grid<>, 256>},
                       {"libcu++", in_global<Unread<Libcudacxx<op::max>>, float>}});
}

}  // namespace bench
