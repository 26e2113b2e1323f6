// Inputs and result checks for a rule of rules.hpp.
#pragma once

#include <cstring>

#include "device.cuh"

namespace bench {

/// One case's arrays on the device. Update `i` applies `operands[i]` to `cells[keys[i]]`, and stores
/// what it returned, if anything, in `olds[i]`. The number of updates is a multiple of 4096.
template <class T>
struct ArraysOf {
  T* cells;
  const u32* keys;
  T* operands;
  T* olds;
  u32 cell_count;
  u32 updates;

  template <class Other>
  ArraysOf<Other> as() const {
    return {static_cast<Other*>(cells), keys,       static_cast<Other*>(operands),
            static_cast<Other*>(olds),  cell_count, updates};
  }
  __host__ __device__ u32 updates_per_cell() const { return (updates + cell_count - 1) / cell_count; }
};

using Arrays = ArraysOf<void>;

/// A rule with its type erased, so that the code which drives a case is compiled once.
struct Checks {
  std::size_t cell_bytes;
  /// A history would balance even if every update claimed to have changed nothing.
  bool idempotent;
  void (*draw_operands)(const Arrays&);
  void (*reset_cells)(const Arrays&);
  /// Applies the updates one by one on the host.
  void (*run_serially)(const Arrays&, const u32* host_keys, void* host_cells);
  void (*count_wrong_cells)(const Arrays&, const void* expected, u64* count);
  void (*balance_histories)(const Arrays&, u64* balance);
};

namespace detail {

template <class T>
__device__ u64 fingerprint(u32 key, T value) {
  u64 words[2] = {};
  memcpy(words, &value, sizeof value);
  return scramble(scramble(scramble(key) ^ words[0]) ^ words[1]);
}

template <class R>
__global__ void draw_operands(ArraysOf<typename R::Value> arrays) {
  const u32 i = thread_index();
  arrays.operands[i] = R::operand({i, arrays.updates_per_cell()});
}

template <class T>
__global__ void count_wrong_cells(const T* cells, const T* expected, u32 cell_count, double tolerance,
                                  u64* count) {
  const u32 i = thread_index();
  if (i >= cell_count || fingerprint(i, cells[i]) == fingerprint(i, expected[i])) return;
  if constexpr (std::is_floating_point_v<T>) {
    if (fabs(cells[i] - expected[i]) < tolerance * fabs(expected[i])) return;
  }
  atomicAdd(count, 1);
}

/// In a serial history, each value that a cell starts with or is given is either returned to the next
/// update or left at the end. So the fingerprints of the first kind and of the second cancel, bit for
/// bit and whatever the order was.
template <class R>
__global__ void balance_histories(ArraysOf<typename R::Value> arrays, u64* balance) {
  const u32 stride = gridDim.x * blockDim.x;
  u64 sum = 0;
  for (u32 i = thread_index(); i < arrays.updates; i += stride) {
    const auto old = arrays.olds[i];
    sum += fingerprint(arrays.keys[i], R::apply(old, arrays.operands[i])) - fingerprint(arrays.keys[i], old);
  }
  for (u32 key = thread_index(); key < arrays.cell_count; key += stride) {
    sum += fingerprint(key, R::initial()) - fingerprint(key, arrays.cells[key]);
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(balance, sum);
}

template <class R>
struct ChecksFor {
  using T = typename R::Value;

  static void draw(const Arrays& arrays) {
    draw_operands<R><<<blocks_for(arrays.updates), block_threads>>>(arrays.as<T>());
  }
  static void reset(const Arrays& arrays) {
    bench::fill(arrays.as<T>().cells, arrays.cell_count, R::initial());
  }
  static void run_serially(const Arrays& arrays, const u32* keys, void* host_cells) {
    T* cells = static_cast<T*>(host_cells);
    const u32 per_cell = arrays.updates_per_cell();
    for (u32 key = 0, end = arrays.cell_count; key < end; ++key) cells[key] = R::initial();
    for (u32 i = 0, end = arrays.updates; i < end; ++i) {
      cells[keys[i]] = R::apply(cells[keys[i]], R::operand({i, per_cell}));
    }
  }
  static void count_wrong(const Arrays& arrays, const void* expected, u64* count) {
    count_wrong_cells<T><<<blocks_for(arrays.cell_count), block_threads>>>(
        arrays.as<T>().cells, static_cast<const T*>(expected), arrays.cell_count, R::tolerance, count);
  }
  static void balance(const Arrays& arrays, u64* total) {
    balance_histories<R><<<1024, block_threads>>>(arrays.as<T>(), total);
  }
};

}  // namespace detail

template <class R>
Checks checks_for() {
  using For = detail::ChecksFor<R>;
  return {sizeof(typename R::Value), R::idempotent,    For::draw,   For::reset,
          For::run_serially,         For::count_wrong, For::balance};
}

}  // namespace bench
