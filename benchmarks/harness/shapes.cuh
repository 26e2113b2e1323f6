// The kernels that contenders share. Each takes an update: a type whose static `apply(cell, operand)`
// makes one atomic call, and returns the old value or nothing.
#pragma once

#include <utility>

#include "scatter.cuh"

namespace bench {
namespace detail {

template <class Update, class T>
constexpr bool fetches = !std::is_void_v<decltype(Update::apply(std::declval<T*>(), std::declval<T>()))>;

template <class Update, class T>
__device__ __forceinline__ void apply(T* cell, T operand, T* old) {
  if constexpr (fetches<Update, T>) {
    *old = Update::apply(cell, operand);
  } else {
    Update::apply(cell, operand);
  }
}

template <class Update, class T>
__global__ void update_global(T* cells, const u32* keys, const T* operands, T* olds) {
  const u32 i = thread_index();
  apply<Update>(cells + keys[i], operands[i], olds + i);
}

template <class Update, class T>
__global__ void update_under_branch(T* cells, const u32* keys, const T* operands, T* olds) {
  const u32 i = thread_index();
  T* const cell = cells + keys[i];
  const T operand = operands[i];
  const u32 turn = i * 0x9E3779B9U >> 31;
#pragma unroll 1
  for (u32 now = 0; now < blockDim.x / (block_threads / 2); ++now) {
    if (now == turn) apply<Update>(cell, operand, olds + i);
  }
}

template <class Update, class T>
__global__ void update_uniform(T* cell, const T* operands, T* olds) {
  const u32 i = thread_index();
  apply<Update>(cell, operands[i], olds + i);
}

template <class Update, class T>
__global__ void update_shared(T* cells, const u32* __restrict__ keys, const T* __restrict__ operands,
                              T* olds) {
  static_assert(table_cells == block_threads);
  __shared__ T table[table_cells];
  table[threadIdx.x] = cells[thread_index()];
  __syncthreads();
  // Loading in batches keeps the kernel from merely measuring the latency of global memory.
  constexpr u32 batch = 4;
#pragma unroll 1
  for (u32 done = 0; done < updates_per_table; done += batch * block_threads) {
    const u32 first = blockIdx.x * updates_per_table + done + threadIdx.x;
    u32 slots[batch];
    T values[batch];
#pragma unroll
    for (u32 k = 0; k < batch; ++k) {
      slots[k] = keys[first + k * block_threads] % table_cells;
      values[k] = operands[first + k * block_threads];
    }
#pragma unroll
    for (u32 k = 0; k < batch; ++k)
      apply<Update>(table + slots[k], values[k], olds + first + k * block_threads);
  }
  __syncthreads();
  cells[thread_index()] = table[threadIdx.x];
}

template <class T, void (*kernel)(T*, const u32*, const T*, T*), u32 UpdatesPerBlock = block_threads>
void launch(const Arrays& erased) {
  const auto arrays = erased.as<T>();
  kernel<<<arrays.updates / UpdatesPerBlock, block_threads>>>(arrays.cells, arrays.keys, arrays.operands,
                                                              arrays.olds);
}

template <class Update, class T>
void launch_uniform(const Arrays& erased) {
  const auto arrays = erased.as<T>();
  update_uniform<Update, T>
      <<<blocks_for(arrays.updates), block_threads>>>(arrays.cells, arrays.operands, arrays.olds);
}

}  // namespace detail

/// One update for each thread, at an address that it reads from memory.
template <class Update, class T>
constexpr Kernel in_global{detail::launch<T, detail::update_global<Update, T>>, detail::fetches<Update, T>};

/// The same in a loop of two turns, with about half of a warp's lanes in each.
template <class Update, class T>
constexpr Kernel under_branch{detail::launch<T, detail::update_under_branch<Update, T>>,
                              detail::fetches<Update, T>};

/// One update for each thread, where the compiler can see that all go to the first cell.
template <class Update, class T>
constexpr Kernel at_uniform_address{detail::launch_uniform<Update, T>, detail::fetches<Update, T>};

/// Sixteen updates for each thread, in the block's table. It needs a pattern from `in_shared_memory`.
template <class Update, class T>
constexpr Kernel in_shared{detail::launch<T, detail::update_shared<Update, T>, updates_per_table>,
                           detail::fetches<Update, T>};

/// The same update with its result unused, which lets the compiler choose a reduction instruction.
template <class Update>
struct Unread {
  template <class T>
  __device__ static void apply(T* cell, T operand) {
    Update::apply(cell, operand);
  }
};

}  // namespace bench
