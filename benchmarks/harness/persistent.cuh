// Kernels on a persistent grid, which `block_combiner` needs: each block lives long enough to meet
// the same keys again, and each thread keeps several wide loads in flight.
#pragma once

#include <atomsmith/block_combiner.hpp>

#include "updates.cuh"

namespace bench {

/// The `tuning` suite times other values against these defaults.
template <unsigned Slots = 4096, unsigned Threads = 512, unsigned BlocksPerMultiprocessor = 3,
          unsigned QuadsInFlight = 2>
struct Grid {
  static constexpr unsigned slots = Slots;
  static constexpr unsigned threads = Threads;
  static constexpr unsigned blocks_per_multiprocessor = BlocksPerMultiprocessor;
  static constexpr unsigned quads_in_flight = QuadsInFlight;

  static unsigned blocks() { return multiprocessors() * BlocksPerMultiprocessor; }
};

template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Quad {
  T items[4];
};

/// Reads an array four elements at a time.
template <class T>
struct Quads {
  const T* data;
  __device__ Quad<T> operator[](u32 i) const { return reinterpret_cast<const Quad<T>*>(data)[i]; }
};

/// Stands in for an array of ones.
struct Ones {
  __device__ Quad<u32> operator[](u32) const { return {{1, 1, 1, 1}}; }
};

/// Calls `visit(key, operand)` for this thread's share of the updates.
template <class G, class Keys, class Operands, class Visit>
__device__ __forceinline__ void for_each_update(Keys keys, Operands operands, u32 updates, Visit visit) {
  const u32 quads = updates / 4;
  const u32 stride = gridDim.x * G::threads;
  for (u32 first = thread_index(); first < quads; first += G::quads_in_flight * stride) {
    decltype(keys[0]) key_quads[G::quads_in_flight];
    decltype(operands[0]) operand_quads[G::quads_in_flight];
#pragma unroll
    for (u32 k = 0; k < G::quads_in_flight; ++k) {
      const u32 i = min(first + k * stride, quads - 1);
      key_quads[k] = keys[i];
      operand_quads[k] = operands[i];
    }
#pragma unroll
    for (u32 k = 0; k < G::quads_in_flight; ++k) {
      if (first + k * stride >= quads) break;
#pragma unroll
      for (u32 j = 0; j < 4; ++j) visit(key_quads[k].items[j], operand_quads[k].items[j]);
    }
  }
}

template <class Op, class G, size_t Size, class T, class Keys, class Operands>
__global__ void __launch_bounds__(G::threads, G::blocks_per_multiprocessor)
    update_through_combiner(T* cells, Keys keys, Operands operands, u32 updates) {
  using Combiner = as::block_combiner<Op, T, G::slots>;
  __shared__ typename Combiner::storage table;
  Combiner combiner(table, cells, Size);
  for_each_update<G>(keys, operands, updates, [&](auto key, T operand) { combiner.update(key, operand); });
  combiner.flush();
}

template <class Update, class G, class T>
__global__ void __launch_bounds__(G::threads, G::blocks_per_multiprocessor)
    update_persistently(T* cells, Quads<u32> keys, Quads<T> operands, u32 updates) {
  for_each_update<G>(keys, operands, updates,
                     [&](u32 key, T operand) { Update::apply(cells + key, operand); });
}

/// `Size` is the number of cells, for a caller that tells the combiner.
template <class Op, class G = Grid<>, size_t Size = ~size_t{0}, class T, class Key, class Operands>
void launch_combiner(T* cells, const Key* keys, Operands operands, u32 updates) {
  update_through_combiner<Op, G, Size>
      <<<G::blocks(), G::threads>>>(cells, Quads<Key>{keys}, operands, updates);
}

namespace detail {

template <class Op, class T, class G, size_t Size>
void launch_combined(const Arrays& erased) {
  const auto arrays = erased.as<T>();
  launch_combiner<Op, G, Size>(arrays.cells, arrays.keys, Quads<T>{arrays.operands}, arrays.updates);
}

template <class Update, class T, class G>
void launch_persistent(const Arrays& erased) {
  const auto arrays = erased.as<T>();
  update_persistently<Update, G, T>
      <<<G::blocks(), G::threads>>>(arrays.cells, {arrays.keys}, {arrays.operands}, arrays.updates);
}

}  // namespace detail

template <class Op, class T, class G = Grid<>, size_t Size = ~size_t{0}>
constexpr Kernel through_combiner{detail::launch_combined<Op, T, G, Size>, false};

/// The combiner's shape without the combiner.
template <class Update, class T, class G = Grid<>>
constexpr Kernel on_persistent_grid{detail::launch_persistent<Update, T, G>, false};

}  // namespace bench
