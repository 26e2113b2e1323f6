// Counting into 256 bins through `block_combiner`, beside CUB.
#include "harness/cub_histogram.cuh"
#include "harness/persistent.cuh"

namespace bench {
namespace {

constexpr unsigned bins = 256;

void count_through_combiner(const Arrays& erased) {
  const auto arrays = erased.as<u32>();
  // CUB's time includes clearing the bins, so this one's does too.
  check(cudaMemsetAsync(arrays.cells, 0, arrays.cell_count * sizeof(u32)));
  // Both are told the number of bins.
  launch_combiner<op::add, Grid<bins, 512, 4>, bins>(arrays.cells, arrays.keys, Ones{}, arrays.updates);
}

}  // namespace

void run_suite() {
  compare<Count>("count through block_combiner", random_among(bins),
                 {{"atomsmith", {count_through_combiner, false}}, {"CUB", {count_with_cub, false}, 1}});
}

}  // namespace bench
