// Counting into 256 bins through `block_combiner`, beside CUB.
#include <cub/device/device_histogram.cuh>

#include "harness/persistent.cuh"

namespace bench {
namespace {

constexpr unsigned bins = 256;

void count_with_cub(const Arrays& arrays) {
  const int levels = static_cast<int>(arrays.cell_count) + 1;
  std::size_t bytes = 0;
  const auto histogram = [&](void* workspace) {
    check(cub::DeviceHistogram::HistogramEven(workspace, bytes, arrays.keys, arrays.as<u32>().cells, levels,
                                              0U, arrays.cell_count, static_cast<int>(arrays.updates)));
  };
  static Buffer workspace;  // Allocated during the warm-up run.
  histogram(nullptr);
  histogram(workspace.reserve(bytes));
}

void count_through_combiner(const Arrays& erased) {
  const auto arrays = erased.as<u32>();
  // CUB's time includes clearing the bins, so this one's does too.
  clear(arrays.cells, arrays.cell_count);
  // Both are told the number of bins.
  launch_combiner<op::add, Grid<bins, 512, 4>, bins>(arrays.cells, arrays.keys, Ones{}, arrays.updates);
}

}  // namespace

void run_suite() {
  compare<Count>("count through block_combiner", random_among(bins),
                 {{"atomsmith", {count_through_combiner, false}}, {"CUB", {count_with_cub, false}, 1}});
}

}  // namespace bench
