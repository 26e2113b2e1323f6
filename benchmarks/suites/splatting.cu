// The backward pass of Gaussian splatting, at 1920 by 1088: each pixel adds nine gradients to each Gaussian
// that it sees. A block is a tile of pixels, whose lanes walk through the tile's Gaussians together.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <algorithm>
#include <atomsmith/row.hpp>
#include <cmath>
#include <random>

#include "harness/device.cuh"

namespace bench {
namespace {

namespace as = atomsmith;
namespace cg = cooperative_groups;

constexpr int tile_side = 16, tile_pixels = tile_side * tile_side;
constexpr int tiles_across = 120, tiles_down = 68, tiles = tiles_across * tiles_down;
constexpr int gaussians = 500'000, gradients = 9, padded_row = 12;

struct Gaussian {
  float x, y;
  /// The inverse of the covariance.
  float xx, xy, yy;
  float opacity, colour[3];
};

struct Scene {
  const Gaussian* gaussians;
  /// The Gaussians of tile `t`, front to back, are `listed[starts[t]]` up to `listed[starts[t + 1]]`.
  const int *starts, *listed;
  /// For each pixel, the light that passes all its Gaussians, and the place in the list of the last one.
  float* transmittance;
  int* last;
};

/// Colours, conics, means and opacities each have an array of their own, as in gsplat.
struct FourArrays {
  __device__ static int index(int g, int k) {
    if (k < 3) return 3 * g + k;
    if (k < 6) return 3 * gaussians + 3 * g + k - 3;
    return k < 8 ? 6 * gaussians + 2 * g + k - 6 : 8 * gaussians + g;
  }
};

struct OneArray {
  __device__ static int index(int g, int k) { return padded_row * g + k; }
};

__device__ float2 pixel() {
  const int tile = blockIdx.x;
  return {tile % tiles_across * tile_side + threadIdx.x % tile_side + 0.5f,
          tile / tiles_across * tile_side + threadIdx.x / tile_side + 0.5f};
}

struct Sample {
  float dx, dy, weight, alpha;
  bool visible;

  __device__ Sample(const Gaussian& gaussian, float2 at) : dx(gaussian.x - at.x), dy(gaussian.y - at.y) {
    const float distance = 0.5f * (gaussian.xx * dx * dx + gaussian.yy * dy * dy) + gaussian.xy * dx * dy;
    weight = __expf(-distance);
    alpha = fminf(0.99f, gaussian.opacity * weight);
    visible = distance >= 0 && alpha >= 1.0f / 255;
  }
};

__global__ void forward(Scene scene) {
  float light = 1;
  int last = -1;
  for (int i = scene.starts[blockIdx.x]; i < scene.starts[blockIdx.x + 1]; ++i) {
    const Sample sample(scene.gaussians[scene.listed[i]], pixel());
    if (!sample.visible) continue;
    if (light * (1 - sample.alpha) < 1e-4f) break;
    light *= 1 - sample.alpha;
    last = i;
  }
  scene.transmittance[thread_index()] = light;
  scene.last[thread_index()] = last;
}

using Gradients = float[gradients];

/// Whole warps call `Adder::add(out, gaussian, values, valid)`. The values are zero unless they are `valid`.
template <class Adder, class Cell>
__global__ void __launch_bounds__(tile_pixels) backward(Scene scene, Cell* out) {
  __shared__ Gaussian batch[tile_pixels];
  __shared__ int names[tile_pixels];
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int last = scene.last[thread_index()], warps_last = cg::reduce(warp, last, cg::greater<int>());
  const int start = scene.starts[blockIdx.x];
  const float2 at = pixel();
  const float by_colour[3] = {__sinf(at.x * 0.01f), __cosf(at.y * 0.02f), 0.5f};
  float light = scene.transmittance[thread_index()], behind[3] = {};

  for (int end = scene.starts[blockIdx.x + 1]; end > start; end -= tile_pixels) {
    __syncthreads();
    if (const int i = end - 1 - static_cast<int>(threadIdx.x); i >= start) {
      names[threadIdx.x] = scene.listed[i];
      batch[threadIdx.x] = scene.gaussians[scene.listed[i]];
    }
    __syncthreads();
    for (int j = max(0, end - 1 - warps_last), size = min(tile_pixels, end - start); j < size; ++j) {
      const Gaussian& gaussian = batch[j];
      const Sample sample(gaussian, at);
      const bool valid = end - 1 - j <= last && sample.visible;
      if (!warp.any(valid)) continue;
      Gradients values = {};
      if (valid) {
        const float undo = __frcp_rn(1 - sample.alpha);
        light *= undo;
        const float share = sample.alpha * light;
        float by_alpha = 0;
        for (int k = 0; k < 3; ++k) {
          values[k] = share * by_colour[k];
          by_alpha += (gaussian.colour[k] * light - behind[k] * undo) * by_colour[k];
          behind[k] += gaussian.colour[k] * share;
        }
        const float by_distance = -gaussian.opacity * sample.weight * by_alpha;
        values[3] = 0.5f * by_distance * sample.dx * sample.dx;
        values[4] = by_distance * sample.dx * sample.dy;
        values[5] = 0.5f * by_distance * sample.dy * sample.dy;
        values[6] = by_distance * (gaussian.xx * sample.dx + gaussian.xy * sample.dy);
        values[7] = by_distance * (gaussian.xy * sample.dx + gaussian.yy * sample.dy);
        values[8] = sample.weight * by_alpha;
      }
      Adder::add(out, names[j], values, valid);
    }
  }
}

struct RowsThroughFunction {
  __device__ static void add(float* out, int g, const Gradients& values, bool) {
    as::reduce_row<as::op::add>([=](int k) { return out + FourArrays::index(g, k); }, values, as::key(g));
  }
};

struct RowsThroughFunctionIfValid {
  __device__ static void add(float* out, int g, const Gradients& values, bool valid) {
    as::reduce_row<as::op::add>([=](int k) { return out + FourArrays::index(g, k); }, values, as::key(g),
                                as::only_if(valid));
  }
};

struct RowsUnderBranch {
  __device__ static void add(float* out, int g, const Gradients& values, bool valid) {
    if (valid) RowsThroughFunction::add(out, g, values, true);
  }
};

struct RowsIfValid {
  __device__ static void add(float* out, int g, const Gradients& values, bool valid) {
    as::reduce_row<as::op::add>(out + OneArray::index(g, 0), values, as::only_if(valid));
  }
};

template <class Layout>
struct AtomicAdds {
  template <class Cell>
  __device__ static void add(Cell* out, int g, const Gradients& values, bool valid) {
    if (!valid) return;
#pragma unroll
    for (int k = 0; k < gradients; ++k) atomicAdd(out + Layout::index(g, k), Cell{values[k]});
  }
};

/// What gsplat does. Where the layout allows, the sums go out as vectors.
template <class Layout>
struct WarpSums {
  __device__ static void add(float* out, int g, Gradients& values, bool) {
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
#pragma unroll
    for (float& value : values) value = cg::reduce(warp, value, cg::plus<float>());
    if (threadIdx.x % 32 != 0) return;
    if constexpr (std::is_same_v<Layout, OneArray>) {
      as::atomic_span<float, as::thread_scope_device, as::order::relaxed_t>(out, padded_row * gaussians)
          .store_add(OneArray::index(g, 0), values, gradients);
    } else {
      AtomicAdds<Layout>::add(out, g, values, true);
    }
  }
};

/// Twelve shuffles leave sum `k` in lane `k`, and one instruction adds all nine.
template <class Layout>
struct ByHand {
  __device__ static float halve(float even, float odd, int distance) {
    const bool upper = threadIdx.x & distance;
    return (upper ? odd : even) + __shfl_xor_sync(~0u, upper ? even : odd, distance);
  }

  __device__ static void add(float* out, int g, const Gradients& v, bool) {
    const float low = halve(halve(v[0], v[1], 1), halve(v[2], v[3], 1), 2);
    const float high = halve(halve(v[4], v[5], 1), halve(v[6], v[7], 1), 2);
    float ninth = v[8];
#pragma unroll
    for (int distance = 1; distance < 8; distance *= 2) ninth += __shfl_xor_sync(~0u, ninth, distance);
    float total = halve(halve(low, high, 4), ninth, 8);
    total += __shfl_xor_sync(~0u, total, 16);
    const int lane = threadIdx.x % 32;
    if (lane < gradients) atomicAdd(out + Layout::index(g, lane), total);
  }
};

constexpr std::size_t cells = padded_row * gaussians;

/// Sums the terms in the first `cells`, and their magnitudes in as many after those.
template <class Layout>
struct Reference {
  __device__ static void add(double* out, int g, Gradients& values, bool valid) {
    AtomicAdds<Layout>::add(out, g, values, valid);
    for (float& value : values) value = fabsf(value);
    AtomicAdds<Layout>::add(out + cells, g, values, valid);
  }
};

/// Rounding grows with the terms, even where they cancel. It stays below the tolerance, and a lost share does
/// not.
__global__ void count_inaccurate(const float* sums, const double* reference, u64* count) {
  const unsigned i = thread_index();
  if (i < cells && !(fabs(sums[i] - reference[i]) <= 2e-3 + 2e-5 * reference[cells + i])) atomicAdd(count, 1);
}

/// Random Gaussians of 1 to 10 pixels in radius, after the forward pass.
class Splats {
 public:
  Splats() {
    std::mt19937_64 random(1);
    const auto draw = [&](double low, double high) {
      return static_cast<float>(low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53);
    };
    std::vector<Gaussian> all(gaussians);
    std::vector<std::vector<int>> lists(tiles);
    for (int g = 0; g < gaussians; ++g) {
      const float wide = std::exp(draw(0, 2.3)), tall = wide * draw(0.5, 1.5), skew = draw(-0.4, 0.4);
      const float determinant = wide * wide * tall * tall * (1 - skew * skew);
      const float x = draw(0, tiles_across * tile_side), y = draw(0, tiles_down * tile_side);
      all[g] = {x,
                y,
                tall * tall / determinant,
                -skew * wide * tall / determinant,
                wide * wide / determinant,
                draw(0.05, 0.65),
                {draw(0, 1), draw(0, 1), draw(0, 1)}};
      const auto tile_at = [](float position, int count) {
        return std::clamp(static_cast<int>(position / tile_side), 0, count - 1);
      };
      for (int row = tile_at(y - 3 * tall, tiles_down); row <= tile_at(y + 3 * tall, tiles_down); ++row) {
        const int right = tile_at(x + 3 * wide, tiles_across);
        for (int column = tile_at(x - 3 * wide, tiles_across); column <= right; ++column) {
          lists[row * tiles_across + column].push_back(g);
        }
      }
    }
    std::vector<int> starts{0}, listed;
    for (const std::vector<int>& list : lists) {
      listed.insert(listed.end(), list.begin(), list.end());
      starts.push_back(static_cast<int>(listed.size()));
    }
    entries_ = listed.size();
    scene_ = {gaussians_.upload(all), starts_.upload(starts), listed_.upload(listed),
              transmittance_.reserve_for<float>(tiles * tile_pixels),
              last_.reserve_for<int>(tiles * tile_pixels)};
    forward<<<tiles, tile_pixels>>>(scene_);
  }

  template <class Ours, class Layout>
  void compare(const std::string& name, double target) {
    if (!selected(name)) return;
    double* const reference = reference_.zeros<double>(2 * cells);
    backward<Reference<Layout>><<<tiles, tile_pixels>>>(scene_, reference);
    measure(name, entries_,
            {{"atomsmith", [&] { return time<Ours>(reference); }},
             {"nine warp sums", [&] { return time<WarpSums<Layout>>(reference); }, target},
             {"by hand", [&] { return time<ByHand<Layout>>(reference); }},
             {"atomicAdd", [&] { return time<AtomicAdds<Layout>>(reference); }}});
  }

 private:
  template <class Adder>
  double time(const double* reference) {
    float* const sums = sums_.zeros<float>(cells);
    const double microseconds =
        time_on_device([&] { backward<Adder><<<tiles, tile_pixels>>>(scene_, sums); });
    require_none("gradients are off by more than rounding", [&](u64* count) {
      count_inaccurate<<<blocks_for(cells), block_threads>>>(sums, reference, count);
    });
    return microseconds;
  }

  Buffer gaussians_, starts_, listed_, transmittance_, last_, sums_, reference_;
  Scene scene_;
  std::size_t entries_;
};

}  // namespace

void run_suite() {
  Splats splats;
  splats.compare<RowsThroughFunction, FourArrays>("splatting, backward", 1.3);
  splats.compare<RowsThroughFunctionIfValid, FourArrays>("splatting, backward, only_if", no_target);
  splats.compare<RowsUnderBranch, FourArrays>("splatting, backward, under a branch", no_target);
  splats.compare<RowsIfValid, OneArray>("splatting, backward, adjacent cells, only_if", no_target);
}

}  // namespace bench
