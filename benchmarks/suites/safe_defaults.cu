// What the defaults that keep results right cost, beside code that does without them.
#include <atomsmith/row.hpp>
#include <atomsmith/scatter.hpp>

#include <string>

#include "harness/device.cuh"

namespace bench {
namespace {

namespace as = atomsmith;
constexpr u32 threads = 1 << 22;

Buffer cell_memory, key_memory, value_memory;

template <class T>
__global__ void add_up(const T* cells, std::size_t count, u64* total) {
  if (thread_index() < count) as::reduce_add(total, static_cast<u64>(cells[thread_index()]));
}

/// Times `run` on cells that start as zero, and must end with this `total`.
template <class T, class Run>
double checked(std::size_t count, u64 total, Run run) {
  T* const cells = cell_memory.zeros<T>(count);
  const double time = time_on_device([&] { run(cells); });
  const auto got =
      tally_on_device([&](u64* sum) { add_up<<<blocks_for(count), block_threads>>>(cells, count, sum); });
  if (got != total) throw WrongResult("the cells add up to " + std::to_string(got));
  return time;
}

template <bool ours, bool in_shared>
__global__ void store_ones(u32* cells) {
  constexpr u32 turns = in_shared ? 64 : 4;
  __shared__ u32 near[block_threads];
  for (u32 turn = 0; turn < turns; ++turn) {
    u32* const cell = in_shared ? near + (threadIdx.x + 32 * turn) % block_threads
                                : cells + turn * threads + thread_index();
    if constexpr (ours) {
      as::store(cell, 1, as::order::relaxed, as::scope::device);
    } else {
      *static_cast<volatile u32*>(cell) = 1;
    }
  }
  if constexpr (in_shared) {
    __syncthreads();
    cells[thread_index()] = near[threadIdx.x];
  }
}

template <bool in_shared>
void stores() {
  const std::string name = std::string("relaxed stores in ") + (in_shared ? "shared" : "global") + " memory";
  if (!selected(name)) return;
  constexpr u32 count = in_shared ? threads : 4 * threads;
  const auto by = [](void (*kernel)(u32*)) {
    return [=] {
      return checked<u32>(count, count,
                          [=](u32* cells) { kernel<<<blocks_for(threads), block_threads>>>(cells); });
    };
  };
  measure(name, count,
          {{"atomsmith", by(store_ones<true, in_shared>)},
           {"volatile stores", by(store_ones<false, in_shared>)}});
}

constexpr u32 row_count = 1 << 18, row_length = 4;

template <bool keyed>
__global__ void add_rows(float* cells, u32 run) {
  const u32 row = mix(thread_index() / run) % row_count;
  const float ones[row_length] = {1, 1, 1, 1};
  const auto cell = [=](int k) { return cells + k * row_count + row; };
  if constexpr (keyed) {
    as::reduce_row<as::op::add>(cell, ones, as::key(row));
  } else {
    as::reduce_row<as::op::add>(cell, ones);
  }
}

void rows(u32 run) {
  const std::string name = "reduce_row with no key, runs of " + std::to_string(run);
  if (!selected(name)) return;
  const auto by = [=](void (*kernel)(float*, u32)) {
    return [=] {
      return checked<float>(row_count * row_length, threads * row_length, [=](float* cells) {
        kernel<<<blocks_for(threads), block_threads>>>(cells, run);
      });
    };
  };
  measure(name, threads, {{"atomsmith", by(add_rows<false>)}, {"with a key", by(add_rows<true>)}});
}

constexpr u32 term_count = 1 << 24;

/// Of each pair of terms, one is 2 and the other 0, or else both are 1.
__global__ void draw_terms(u32* keys, float* values, u32 size, bool with_zeros) {
  const u32 i = thread_index();
  keys[i] = mix(i) % size;
  values[i] = !with_zeros ? 1.F : (mix(i / 2) ^ i) % 2 * 2.F;
}

/// Adding a zero would flush a subnormal cell, so it must wait to see what the cell held.
void zeros(u32 size, u32 width) {
  const std::string name =
      "scatter_reduce with zeros for half of the terms, rows of " + std::to_string(width);
  if (!selected(name)) return;
  const auto with = [=](bool with_zeros) {
    return [=] {
      u32* const keys = key_memory.reserve_for<u32>(term_count);
      float* const values = value_memory.reserve_for<float>(term_count);
      draw_terms<<<blocks_for(term_count), block_threads>>>(keys, values, size, with_zeros);
      return checked<float>(std::size_t{size} * width, term_count, [=](float* cells) {
        if (width == 1) {
          as::scatter_reduce<as::op::add>(as::on_gpu{}, cells, size, keys, values, term_count);
        } else {
          as::scatter_reduce<as::op::add>(as::on_gpu{}, cells, size, keys, values, term_count / width,
                                          as::row_width{width});
        }
      });
    };
  };
  measure(name, term_count, {{"atomsmith", with(true)}, {"no zeros", with(false)}});
}

}  // namespace

void run_suite() {
  stores<false>();
  stores<true>();
  for (const u32 run : {1, 32}) rows(run);
  zeros(1 << 20, 1);
  zeros(1 << 15, 128);
}

}  // namespace bench
