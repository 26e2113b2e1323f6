#include "cub_histogram.cuh"

#include <cub/device/device_histogram.cuh>

namespace bench {

void count_with_cub(const Arrays& arrays) {
  const int bins = static_cast<int>(arrays.cell_count);
  std::size_t bytes = 0;
  const auto histogram = [&](void* workspace) {
    check(cub::DeviceHistogram::HistogramEven(workspace, bytes, arrays.keys, arrays.as<u32>().cells, bins + 1,
                                              0U, arrays.cell_count, static_cast<int>(arrays.updates)));
  };
  static Buffer workspace;  // Allocated during the warm-up run.
  histogram(nullptr);
  histogram(workspace.reserve(bytes));
}

}  // namespace bench
