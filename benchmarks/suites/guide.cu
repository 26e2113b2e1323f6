// The histogram of docs/guide.md at each level. The page quotes these functions, and a test keeps the two
// alike.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/scatter.hpp>

#include "harness/device.cuh"
#include "harness/patterns.hpp"

namespace as = atomsmith;

constexpr unsigned bins = 256;

struct image {
  const unsigned* bin;   // One for each pixel.
  const float* colours;  // Three for each pixel.
  unsigned pixels;
};

__global__ void with_atomic_add(float* sums, image in) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= in.pixels) return;
  for (int c = 0; c < 3; ++c) atomicAdd(&sums[3 * in.bin[i] + c], in.colours[3 * i + c]);
}

__global__ void with_reduce_add(float* sums, image in) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= in.pixels) return;
  for (int c = 0; c < 3; ++c) as::reduce_add(&sums[3 * in.bin[i] + c], in.colours[3 * i + c]);
}

__global__ void with_reduce_row(float* sums, image in) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= in.pixels) return;
  const float colour[] = {in.colours[3 * i], in.colours[3 * i + 1], in.colours[3 * i + 2]};
  as::reduce_row<as::op::add>(&sums[3 * in.bin[i]], colour);
}

__global__ void with_combiner(float* sums, image in) {
  using combiner = as::block_combiner<as::op::add, float[3], bins>;
  __shared__ combiner::storage table;
  combiner block_sums(table, sums, bins);
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < in.pixels; i += gridDim.x * blockDim.x) {
    block_sums.update(in.bin[i], {in.colours[3 * i], in.colours[3 * i + 1], in.colours[3 * i + 2]});
  }
  block_sums.flush();
}

as::scatter_status with_scatter_reduce(float* sums, image in) {
  return as::scatter_reduce<as::op::add>(as::on_gpu{}, sums, bins, in.bin, in.colours, in.pixels,
                                         as::row_width{3});
}

namespace bench {

void run_suite() {
  const Pattern pattern = random_runs(10, bins);
  const Keys keys = keys_of(pattern);
  // Small whole numbers, so that sums are exact in any order.
  std::vector<float> colours(3 * std::size_t{pattern.updates}), wanted(3 * bins);
  for (std::size_t k = 0; k < colours.size(); ++k) {
    colours[k] = static_cast<float>(scramble(k) % 256);
    wanted[3 * keys.on_host[k / 3] + k % 3] += colours[k];
  }
  Buffer input, output, reference;
  const image in{keys.on_device, input.upload(colours), pattern.updates};
  float* const sums = output.reserve_for<float>(wanted.size());
  const float* const answers = reference.upload(wanted);

  const auto checked = [&](std::function<void()> launch) {
    return [&, launch] {
      clear(sums, wanted.size());
      const double microseconds = time_on_device(launch);
      require_close(sums, answers, wanted.size());
      return microseconds;
    };
  };
  const unsigned blocks = blocks_for(in.pixels);
  const auto level = [&](const std::string& name, std::function<void()> launch) {
    if (!selected(name)) return;
    const auto baseline = checked([&] { with_atomic_add<<<blocks, block_threads>>>(sums, in); });
    measure(name, in.pixels, {{"atomsmith", checked(launch)}, {"atomicAdd", baseline}});
  };
  level("reduce_add", [&] { with_reduce_add<<<blocks, block_threads>>>(sums, in); });
  level("reduce_row", [&] { with_reduce_row<<<blocks, block_threads>>>(sums, in); });
  level("block_combiner", [&] { with_combiner<<<8 * multiprocessors(), block_threads>>>(sums, in); });
  level("scatter_reduce", [&] { with_scatter_reduce(sums, in); });
}

}  // namespace bench
