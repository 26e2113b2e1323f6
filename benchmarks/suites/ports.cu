// The shapes of kernel that real programs have, where one update for each thread of a full warp is the
// exception.
#include <algorithm>
#include <atomsmith/half.hpp>
#include <atomsmith/intrinsics.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/scatter.hpp>
#include <cmath>
#include <random>

#include "harness/device.cuh"

namespace bench {
namespace {

namespace as = atomsmith;
using as::op::add;

Buffer cell_memory, key_memory, input_memory;

/// Keys below `limit`, in runs of about `run`.
std::vector<u32> draw_keys(std::size_t count, u32 limit, u32 run = 1) {
  std::mt19937 random(1);
  std::vector<u32> keys(count);
  for (std::size_t i = 0; i < count; ++i) {
    keys[i] = i > 0 && random() % run != 0 ? keys[i - 1] : random() % limit;
  }
  return keys;
}

__global__ void digest(const u32* words, std::size_t count, u64* total) {
  const u64 i = thread_index();
  if (i < count) atomicAdd(total, (words[i] ^ i * 0x9E37'79B9'7F4A'7C15) * (2 * i + 1) * words[i]);
}

struct Way {
  std::string name;
  std::function<void(void*)> launch;
  double target = no_target;
};

/// Every sum here is exact, so each way must leave the bits that the last one does, which does not use the
/// library.
void race(const std::string& name, std::size_t updates, std::size_t bytes, const std::vector<Way>& ways) {
  void* const cells = cell_memory.reserve(bytes);
  const auto run = [=](const Way& way, u64& result) {
    check(cudaMemset(cells, 0, bytes));
    const double time = time_on_device([&] { way.launch(cells); });
    result = tally_on_device([&](u64* total) {
      digest<<<blocks_for(bytes / 4), block_threads>>>(static_cast<const u32*>(cells), bytes / 4, total);
    });
    return time;
  };
  u64 right = 0;
  run(ways.back(), right);
  std::vector<Contender> contenders;
  for (const Way& way : ways) {
    const auto checked = [=] {
      u64 result = 0;
      const double time = run(way, result);
      if (result != right) throw WrongResult("the cells differ from those of " + ways.back().name);
      return time;
    };
    contenders.push_back({way.name, checked, way.target});
  }
  measure(name, updates, contenders);
}

template <class T, class... Parameters, class... Arguments>
auto launching(void (*kernel)(T*, Parameters...), std::size_t threads, Arguments... arguments) {
  return [=](void* cells) {
    kernel<<<blocks_for(threads), block_threads>>>(static_cast<T*>(cells), arguments...);
  };
}

template <bool ours>
__device__ void add_to(float* cell, float term) {
  if constexpr (ours) {
    as::reduce_add(cell, term);
  } else {
    atomicAdd(cell, term);
  }
}

template <bool ours>
__global__ void push_along_edges(float* sums, const u32* offsets, const u32* targets) {
  const u32 end = offsets[thread_index() + 1];
  for (u32 edge = offsets[thread_index()]; edge < end; ++edge) add_to<ours>(sums + targets[edge], 1);
}

/// A thread for each vertex of a graph with a power law. That of the largest hub is soon alone in its warp.
void lone_lane(u32 largest_degree) {
  const std::string name = "a lone lane in a loop of " + std::to_string(largest_degree);
  if (!selected(name)) return;
  constexpr u32 vertices = 1 << 18;
  std::vector<u32> degrees(vertices), starts{0};
  for (u32 rank = 0; rank < vertices; ++rank) {
    degrees[rank] = 4 + u32(largest_degree * std::pow(rank + 1, -0.8));
  }
  std::shuffle(degrees.begin(), degrees.end(), std::mt19937(1));
  for (const u32 degree : degrees) starts.push_back(starts.back() + degree);
  const u32 *offsets = input_memory.upload(starts),
            *targets = key_memory.upload(draw_keys(starts.back(), vertices));
  race(name, starts.back(), vertices * sizeof(float),
       {{"atomsmith", launching(push_along_edges<true>, vertices, offsets, targets)},
        {"atomicAdd", launching(push_along_edges<false>, vertices, offsets, targets), 0.7}});
}

template <bool ours, u32 taps>
__global__ void add_to_channels(float* out, const u32* rows, const float* gradients, u32 width) {
  const float gradient = gradients[thread_index()];
  const u32 item = thread_index() / width, channel = thread_index() % width;
#pragma unroll
  for (u32 tap = 0; tap < taps; ++tap) {
    add_to<ours>(out + rows[item * taps + tap] * width + channel, gradient);
  }
}

/// Each lane has one channel of a row, as in a network's backward pass.
template <u32 taps>
void adjacent_lanes(u32 width, u32 row_count) {
  const std::string name =
      "lanes on adjacent cells, " + std::to_string(taps) + " rows of " + std::to_string(width);
  if (!selected(name)) return;
  constexpr u32 threads = 3 << 23;
  const u32* const rows = key_memory.upload(draw_keys(threads / width * taps, row_count));
  const float* const gradients = input_memory.upload(std::vector<float>(threads, 1));
  race(name, threads * taps, std::size_t{row_count} * width * sizeof(float),
       {{"atomsmith", launching(add_to_channels<true, taps>, threads, rows, gradients, width)},
        {"atomicAdd", launching(add_to_channels<false, taps>, threads, rows, gradients, width), 0.95}});
}

template <bool ours, class T>
__global__ void add_packed(T* out, const u32* keys, T ones) {
  if constexpr (ours) {
    as::intrinsics::atomicAdd(out + keys[thread_index()], ones);
  } else {
    atomicAdd(out + keys[thread_index()], ones);
  }
}

template <class T>
void packed(const std::string& type, T ones) {
  constexpr u32 threads = 1 << 22, cells = 1 << 18;
  for (const u32 run : {1, 4}) {
    const std::string name = "intrinsics::atomicAdd on " + type + ", runs of " + std::to_string(run);
    if (!selected(name)) continue;
    const u32* const keys = key_memory.upload(draw_keys(threads, cells, run));
    race(name, threads, cells * sizeof(T),
         {{"atomsmith", launching(add_packed<true, T>, threads, keys, ones)},
          {"atomicAdd", launching(add_packed<false, T>, threads, keys, ones), 0.97}});
  }
}

constexpr u32 samples = 1 << 25, histogram_threads = 1024;

/// A gradient or a Hessian in fixed point, of either sign.
struct Gradients {
  __host__ __device__ u64 operator[](std::size_t i) const {
    return u64{u32(i) * 0x9E37'79B1U} * 1021 - (u64{1} << 41);
  }
};

using PairCombiner = as::block_combiner<add, u64[2], as::dynamic_slots>;

__global__ void __launch_bounds__(histogram_threads)
    through_combiner(u64* out, const unsigned short* keys, u32 bins, u32 bytes) {
  extern __shared__ uint4 memory[];
  PairCombiner sums(memory, bytes, out, bins);
  for (u32 i = thread_index(); i < samples; i += gridDim.x * blockDim.x) {
    sums.update(keys[i], {Gradients{}[2 * i], Gradients{}[2 * i + 1]});
  }
  sums.flush();
}

__global__ void __launch_bounds__(histogram_threads)
    with_carries(u64* out, const unsigned short* keys, u32 bins, u32) {
  extern __shared__ uint4 memory[];
  auto* const table = reinterpret_cast<u64*>(memory);
  for (u32 cell = threadIdx.x; cell < 2 * bins; cell += blockDim.x) table[cell] = 0;
  __syncthreads();
  for (u32 i = thread_index(); i < samples; i += gridDim.x * blockDim.x) {
    const u32 key = keys[i];
    for (u32 column = 0; column < 2; ++column) {
      auto* const halves = reinterpret_cast<u32*>(table + 2 * key + column);
      const u64 term = Gradients{}[2 * i + column];
      atomicAdd(halves + 1, u32((term + atomicAdd(halves, u32(term))) >> 32));
    }
  }
  __syncthreads();
  for (u32 cell = threadIdx.x; cell < 2 * bins; cell += blockDim.x) atomicAdd(out + cell, table[cell]);
}

/// As in gradient boosting: neighbouring samples are different features, each with bins of its own.
void histogram_of_pairs(u32 bins_for_each) {
  constexpr u32 features = 28;
  const u32 bins = features * bins_for_each;
  const std::string name = "a histogram of int64 pairs, " + std::to_string(bins) + " bins, by ";
  if (!selected(name + "block_combiner") && !selected(name + "scatter_reduce")) return;
  const std::vector<u32> drawn = draw_keys(samples, bins_for_each);
  std::vector<unsigned short> narrow(samples);
  for (u32 i = 0; i < samples; ++i) {
    narrow[i] = static_cast<unsigned short>(i % features * bins_for_each + drawn[i]);
  }
  const unsigned short* const keys = key_memory.upload(narrow);
  const auto filling = [=](auto* kernel, u32 bytes) {
    int resident = 0;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes)));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, histogram_threads, bytes));
    const u32 blocks = resident * multiprocessors();
    return [=](void* cells) {
      kernel<<<blocks, histogram_threads, bytes>>>(static_cast<u64*>(cells), keys, bins, bytes);
    };
  };
  const u32 bytes = bins * 2 * sizeof(u64);
  const Way by_hand{"two adds with a carry", filling(with_carries, bytes), 0.9};
  if (selected(name + "block_combiner")) {
    race(name + "block_combiner", 2 * samples, bytes,
         {{"atomsmith", filling(through_combiner, std::max(bytes, 32U << 10))}, by_hand});
  }
  const auto scatter = [=](void* cells) {
    as::scatter_reduce<add>(as::on_gpu{}, static_cast<u64*>(cells), bins, keys, Gradients{}, samples,
                            as::row_width{2});
  };
  if (!selected(name + "scatter_reduce")) return;
  race(name + "scatter_reduce", 2 * samples, bytes, {{"atomsmith", scatter}, by_hand});
}

constexpr u32 grid_slots = 1 << 19, corners = 8;

/// A voxel has 10 bits for each axis.
__device__ u32 slot_of(u32 voxel, u32 corner) {
  const u32 x = voxel % 1024 + corner % 2, y = voxel / 1024 % 1024 + corner / 2 % 2,
            z = (voxel >> 20) + corner / 4;
  return (x ^ y * 2'654'435'761U ^ z * 805'459'861U) % grid_slots;
}

enum class Grid { row, pairs, runs_by_hand };

template <Grid how, class T, class Pair>
__global__ void add_to_corners(T* out, const u32* voxels) {
  const u32 voxel = voxels[thread_index()];
  float weights[2 * corners];
  for (u32 k = 0; k < 2 * corners; ++k) weights[k] = float(voxel != ~k);
  if constexpr (how == Grid::row) {
    as::reduce_row<add>([=](int k) { return out + 2 * slot_of(voxel, k / 2) + k % 2; }, weights,
                        as::key(voxel));
  } else if constexpr (how == Grid::runs_by_hand) {
    const u32 lane = threadIdx.x % 32;
    const u32 starts = __ballot_sync(~0U, __shfl_up_sync(~0U, voxel, 1) != voxel) | 1;
    const u32 followers = __ffsll((u64{1} << 32 | starts) >> lane >> 1) - 1;
    for (u32 reach = 1; __any_sync(~0U, reach <= followers); reach *= 2) {
      for (float& weight : weights) {
        const float theirs = __shfl_down_sync(~0U, weight, reach);
        if (reach <= followers) weight += theirs;
      }
    }
    if ((starts >> lane) % 2 == 0) return;
  }
#pragma unroll
  for (u32 corner = 0; corner < corners && how != Grid::row; ++corner) {
    atomicAdd(reinterpret_cast<Pair*>(out) + slot_of(voxel, corner),
              Pair{T(weights[2 * corner]), T(weights[2 * corner + 1])});
  }
}

/// Each sample of a ray adds two features to the corners of its voxel, in a hashed grid.
template <class T, class Pair>
void hash_grid(const std::string& type) {
  constexpr u32 threads = 1 << 21;
  for (const u32 run : {1, 2, 4, 16}) {
    const std::string name = "a hash grid of " + type + ", runs of " + std::to_string(run);
    if (!selected(name)) continue;
    const u32* const voxels = key_memory.upload(draw_keys(threads, 1 << 30, run));
    race(name, threads * 2 * corners, grid_slots * sizeof(Pair),
         {{"atomsmith", launching(add_to_corners<Grid::row, T, Pair>, threads, voxels)},
          {"by hand", launching(add_to_corners<Grid::runs_by_hand, T, Pair>, threads, voxels),
           run > 1 ? 0.85 : no_target},
          {"atomicAdd of pairs", launching(add_to_corners<Grid::pairs, T, Pair>, threads, voxels), 0.95}});
  }
}

}  // namespace

void run_suite() {
  for (const u32 degree : {2000, 50'000}) lone_lane(degree);
  adjacent_lanes<1>(768, 2048);
  adjacent_lanes<2>(768, 2048);
  adjacent_lanes<4>(32, 32'768);
  packed("__half", __half(1.F));
  packed("__half2", __half2(1.F, 1.F));
  packed("bfloat162", __nv_bfloat162(1.F, 1.F));
  for (const u32 bins : {2, 16, 256}) histogram_of_pairs(bins);
  hash_grid<__half, __half2>("f16");
#if __CUDA_ARCH_LIST__ >= 900
  packed("float2", float2{1, 1});
  packed("float4", float4{1, 1, 1, 1});
  hash_grid<float, float2>("f32");
#endif
}

}  // namespace bench
