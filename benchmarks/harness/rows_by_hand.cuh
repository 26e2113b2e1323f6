// Sums of rows as an expert would write them for one shape. All of them add in `float`, and round once.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "row_case.cuh"

namespace bench::by_hand {

template <class T>
struct alignas(4 * sizeof(T)) Quad {
  T items[4];

  __device__ void add_to(float4& sum) const {
    sum = {sum.x + float(items[0]), sum.y + float(items[1]), sum.z + float(items[2]),
           sum.w + float(items[3])};
  }
};

template <class T>
__device__ Quad<T>* quads(const T* items) {
  return reinterpret_cast<Quad<T>*>(const_cast<T*>(items));
}

template <class T>
__device__ void round_into(Quad<T>* cell, float4 sum) {
  Quad<T>(*cell).add_to(sum);
  *cell = {{T(sum.x), T(sum.y), T(sum.z), T(sum.w)}};
}

__device__ inline void add_atomically(float4* cell, float4 sum) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(cell, sum);
#else
  for (int k = 0; k < 4; ++k) atomicAdd(&cell->x + k, (&sum.x)[k]);
#endif
}

/// A thread takes four columns of so many rows, and adds up their runs.
template <u32 Length, class T>
__global__ void add_runs(Rows<T> rows, float4* totals) {
  const u32 pieces = rows.width / 4, column = thread_index() % pieces,
            first = thread_index() / pieces * Length;
  u32 keys[Length];
  Quad<T> values[Length];
#pragma unroll
  for (u32 k = 0; k < Length; ++k) {
    keys[k] = rows.keys[first + k];
    values[k] = quads(rows.values)[(first + k) * pieces + column];
  }
  float4 sum{};
#pragma unroll
  for (u32 k = 0; k < Length; ++k) {
    values[k].add_to(sum);
    if (k + 1 < Length && keys[k + 1] == keys[k]) continue;
    add_atomically(totals + keys[k] * pieces + column, sum);
    sum = {};
  }
}

/// For rows of 128. A warp takes a row, and the rows that win a slot add up in shared memory.
template <class T>
__global__ void __launch_bounds__(1024) add_through_cache(Rows<T> rows, float4* totals) {
  constexpr u32 slots = 64, nobody = ~0U;
  __shared__ float cache[slots][4][32];
  __shared__ u32 owners[slots];
  const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (u32 i = threadIdx.x; i < slots * 128; i += 1024) (&cache[0][0][0])[i] = 0;
  if (threadIdx.x < slots) owners[threadIdx.x] = nobody;
  __syncthreads();
  for (u32 row = blockIdx.x * 32 + warp; row < rows.count; row += gridDim.x * 32) {
    float4 quad{};
    Quad<T>(quads(rows.values)[row * 32 + lane]).add_to(quad);
    const u32 key = rows.keys[row], slot = rows.size <= slots ? key : (key * 0x9E3779B1U >> 16) * slots >> 16;
    u32 owner = *static_cast<volatile u32*>(owners + slot);
    if (owner == nobody) owner = atomicCAS(owners + slot, nobody, key);
    if (owner == nobody || owner == key) {
      for (int k = 0; k < 4; ++k) atomicAdd(&cache[slot][k][lane], (&quad.x)[k]);
    } else {
      add_atomically(totals + key * 32 + lane, quad);
    }
  }
  __syncthreads();
  for (u32 slot = warp; slot < slots; slot += 32) {
    const float4 quad{cache[slot][0][lane], cache[slot][1][lane], cache[slot][2][lane], cache[slot][3][lane]};
    if (owners[slot] != nobody) add_atomically(totals + owners[slot] * 32 + lane, quad);
  }
}

template <class T>
__global__ void round_totals(Rows<T> rows, const float4* totals) {
  if (thread_index() < rows.cells() / 4) round_into(quads(rows.out) + thread_index(), totals[thread_index()]);
}

/// `launch(totals)` adds into the output, or for 16-bit rows into floats.
template <class T, class Launch>
void in_floats(const Rows<T>& rows, Launch launch) {
  if constexpr (sizeof(T) == 4) {
    launch(reinterpret_cast<float4*>(rows.out));
  } else {
    static Buffer buffer;
    float4* const totals = buffer.zeros<float4>(rows.cells() / 4);
    launch(totals);
    round_totals<<<blocks_for(rows.cells() / 4), block_threads>>>(rows, totals);
  }
}

template <u32 Length, class T>
void in_runs(const Rows<T>& rows) {
  in_floats(rows, [&](float4* totals) {
    add_runs<Length><<<blocks_for(rows.count / Length * (rows.width / 4)), block_threads>>>(rows, totals);
  });
}

template <class T>
void through_cache(const Rows<T>& rows) {
  in_floats(rows, [&](float4* totals) { add_through_cache<<<2 * multiprocessors(), 1024>>>(rows, totals); });
}

template <class Item>
__global__ void count_up(Item* items) {
  items[thread_index()] = thread_index();
}

/// The threads at the start of each run add all of it, so they need no atomics.
template <class T>
__global__ void add_sorted(Rows<T> rows, const u32* keys, const u32* order) {
  const u32 pieces = rows.width / 4, column = thread_index() % pieces, first = thread_index() / pieces;
  const u32 key = keys[first];
  if (first != 0 && keys[first - 1] == key) return;
  float4 sum{};
  for (u32 next = first; next < rows.count && keys[next] == key; next += 4) {
    Quad<T> values[4]{};
#pragma unroll
    for (u32 k = 0; k < 4; ++k) {
      if (next + k < rows.count && keys[next + k] == key)
        values[k] = quads(rows.values)[order[next + k] * pieces + column];
    }
    for (const Quad<T>& each : values) each.add_to(sum);
  }
  round_into(quads(rows.out) + key * pieces + column, sum);
}

template <class T>
void after_sorting(const Rows<T>& rows) {
  static Buffer buffer, scratch;
  u32* const positions = buffer.reserve_for<u32>(3 * rows.count);
  u32 *const keys = positions + rows.count, *const order = keys + rows.count;
  int bits = 1;
  while (1U << bits < rows.size) ++bits;
  count_up<<<blocks_for(rows.count), block_threads>>>(positions);
  std::size_t bytes = 0;
  const auto sort = [&](void* memory) {
    check(cub::DeviceRadixSort::SortPairs(memory, bytes, rows.keys, keys, positions, order, rows.count, 0,
                                          bits));
  };
  sort(nullptr);
  sort(scratch.reserve(bytes));
  add_sorted<<<blocks_for(rows.count * (rows.width / 4)), block_threads>>>(rows, keys, order);
}

}  // namespace bench::by_hand
