// `atomic_span`, which may use packed and vector instructions because it knows its bounds.
#include <atomsmith/half.hpp>
#include <atomsmith/span.hpp>

#include "harness/updates.cuh"

namespace bench {
namespace {

template <class T>
using Span = as::atomic_span<T, as::thread_scope_device>;

__global__ void add_halves(ArraysOf<__half> arrays) {
  const u32 i = thread_index();
  const Span<__half> span(arrays.cells, arrays.cell_count);
  span[arrays.keys[i]].store_add(arrays.operands[i], as::order::relaxed);
}

void launch_halves(const Arrays& arrays) {
  add_halves<<<blocks_for(arrays.updates), block_threads>>>(arrays.as<__half>());
}

/// The floor: the packed instruction alone, which is wrong at the ends of an array.
struct UncheckedPair {
  __device__ static void apply(__half* cell, __half operand) {
    const bool upper = reinterpret_cast<size_t>(cell) % sizeof(__half2) != 0;
    const u32 bits = __half_as_ushort(operand);
    const u32 pair = upper ? bits << 16 | 0x8000U : 0x80000000U | bits;
    asm volatile("red.relaxed.gpu.global.add.noftz.f16x2 [%0], %1;"
                 :
                 : "l"(__cvta_generic_to_global(cell - upper)), "r"(pair)
                 : "memory");
  }
};

constexpr u32 run_length = 4;

/// Each thread adds a run of operands to the cells that start at its first key.
template <bool ThroughSpan>
__global__ void add_runs(ArraysOf<float> arrays) {
  const u32 i = thread_index() * run_length;
  const u32 first = arrays.keys[i];
  const float4 loaded = *reinterpret_cast<const float4*>(arrays.operands + i);
  const float run[run_length] = {loaded.x, loaded.y, loaded.z, loaded.w};
  if constexpr (ThroughSpan) {
    Span<float>(arrays.cells, arrays.cell_count).store_add(first, run, run_length, as::order::relaxed);
  } else {
    for (u32 k = 0; k < run_length; ++k) atomicAdd(arrays.cells + first + k, run[k]);
  }
}

template <bool ThroughSpan>
void launch_runs(const Arrays& arrays) {
  add_runs<ThroughSpan><<<blocks_for(arrays.updates / run_length), block_threads>>>(arrays.as<float>());
}

void halves(const Pattern& pattern, double target) {
  compare<Add<__half>>("f16 add through atomic_span", pattern,
                       {{"atomsmith", {launch_halves, false}},
                        {"atomicAdd", in_global<AtomicAdd, __half>, target},
                        {"a bare packed red", in_global<UncheckedPair, __half>}});
}

}  // namespace

void run_suite() {
  halves(random_among(256, 256 * kilo), 500);
  halves(one_per_thread(), 2);

  Pattern consecutive = one_per_thread();
  consecutive.name = "four consecutive per thread";
  compare<Add<float>>("f32 add through atomic_span", consecutive,
                      {{"atomsmith", {launch_runs<true>, false}},
                       {"atomicAdd", {launch_runs<false>, false}, no_target, "four per thread"},
                       {"atomicAdd", in_global<AtomicAdd, float>, no_target, "one per thread"}});
}

}  // namespace bench
