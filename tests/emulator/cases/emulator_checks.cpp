// The emulator's own checks can fail, its counts are exact, and its seed decides the schedule.
#include <utility>

#include "faults.hpp"

namespace suite {
namespace {

void stops_stray_accesses() {
  const Buffer<int> four(4);
  const auto store = [] SUITE_DEVICE(int* cells, int first) { cells[first + int(threadIdx.x)] = 1; };
  expect_fault("outside every allocation", 5, store, four.data(), 0);
  expect_fault("outside every allocation", 1, store, four.data(), -1);
  int* const freed = Buffer<int>(4).data();
  expect_fault("outside every allocation", 1, store, freed, 0);

  const auto in_shared = [] SUITE_DEVICE(int index) {
    __shared__ volatile int cells[4];
    cells[index] = 1;
  };
  expect_fault("outside the block's shared memory", 1, in_shared, 4);
  const auto on_stack = [] SUITE_DEVICE(int index) {
    volatile int cells[4];
    cells[index] = 1;
  };
  expect_fault("outside the lane's stack", 1, on_stack, 1000);

  const auto add = [] SUITE_DEVICE(int* cell) { __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED); };
  expect_fault("not aligned", 1, add, reinterpret_cast<int*>(reinterpret_cast<char*>(four.data()) + 2));
}

void names_what_it_does_not_know() {
  expect_fault("does not know the instruction s_icache_inv", 1,
               [] SUITE_DEVICE() { asm volatile("s_icache_inv"); });
  expect_fault("does not know the modifier mul", 1, [] SUITE_DEVICE() {
    asm volatile("v_add_f32_e64 v0, v0, v0 mul:2" ::: "v0");
  });
}

__global__ void add_once(int* cells) { __atomic_fetch_add(cells + threadIdx.x, 1, __ATOMIC_RELAXED); }

__global__ void three_instructions() { asm volatile("s_nop 0\n s_nop 0"); }

void counts_instructions() {
  const Buffer<int> cells(5);
  emulator::take_counts();
  three_instructions<<<2, 2 * platform().lanes>>>();
  emulator::Counts counts = emulator::take_counts();
  expect(counts.waves, 4);
  expect(counts.instructions, 4 * 3);

  add_once<<<1, 5>>>(cells.data());
  counts = emulator::take_counts();
  expect(counts.atomics, 1);
  expect(counts.lane_atomics, 5);
}

std::vector<unsigned> order_of_arrival(std::uint64_t seed) {
  const std::uint64_t usual_seed = std::exchange(emulator::settings().seed, seed);
  const Buffer<unsigned> next(1), places(16);
  launch({16, 1}, next, places, [] SUITE_DEVICE(Thread self, unsigned* counter, unsigned* out) {
    out[self.id] = __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
  });
  emulator::settings().seed = usual_seed;
  return places.read();
}

void follows_its_seed() {
  check(order_of_arrival(5) == order_of_arrival(5), "one seed gives one order");
  check(order_of_arrival(5) != order_of_arrival(6), "another seed gives another");
}

const Scenario scenarios[] = {
    {"the emulator stops an access outside its allocation", stops_stray_accesses},
    {"the emulator names what it does not know", names_what_it_does_not_know},
    {"the emulator counts instructions", counts_instructions},
    {"the emulator follows its seed", follows_its_seed},
};

}  // namespace
}  // namespace suite
