#include "cub_reduce_by_key.cuh"

#include <cub/device/device_reduce.cuh>

namespace bench {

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

}  // namespace bench
