// The classes that a whole block shares, in blocks of every shape, and with several objects at once.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/block_reserver.hpp>

#include "scenario.hpp"

namespace suite {
namespace {

constexpr unsigned rounds = 6, keys = 700, width = 2, most_bytes = 2048;

SUITE_HOST_DEVICE unsigned key_of(unsigned thread, unsigned round) {
  // Runs of several lengths, keys that take turns, and keys that are all different.
  const unsigned pattern[rounds] = {thread / 3, thread / 40, thread % 3, thread / 9, thread * 37, 5};
  return pattern[round] % keys;
}

/// Neighbouring threads have equal keys, but sometimes for different objects.
SUITE_HOST_DEVICE unsigned object_of(unsigned thread, unsigned round) {
  return round % 2 == 0 ? thread / 64 % 2 : unsigned(thread % 5 == 2);
}

SUITE_HOST_DEVICE bool takes_part(unsigned thread, unsigned round) { return round != 3 || thread % 7 != 0; }

SUITE_DEVICE void combine(unsigned thread, void* memory, unsigned table_bytes, float* out) {
  using Combiner = as::block_combiner<as::op::add, float[width], as::dynamic_slots>;
  auto* const bytes = static_cast<unsigned char*>(memory);
  Combiner first(bytes, table_bytes, out),
      second(bytes + table_bytes, table_bytes, out + std::size_t(keys) * width);
  for (unsigned round = 0; round < rounds; ++round) {
    Combiner& mine = object_of(thread, round) == 0 ? first : second;
    if (takes_part(thread, round)) mine.update(key_of(thread, round), {1, 2});
    if (round % 3 != 2) continue;
    first.flush();
    second.flush();
  }
}

/// Each thread takes a place in one of two queues, and another in a third, and counts a visit to both.
SUITE_DEVICE void reserve(unsigned thread, unsigned capacity, unsigned* lengths, unsigned* visits) {
  SUITE_SHARED(for_two, as::block_reserver<unsigned, 2>::storage);
  SUITE_SHARED(for_one, as::block_reserver<unsigned>::storage);
  const as::block_reserver<unsigned, 2> two(for_two, lengths);
  for (unsigned round = 0; round < rounds; ++round) {
    const as::block_reserver<unsigned> one(for_one, lengths + 2);
    const unsigned queue = object_of(thread, round);
    const unsigned here = two.reserve(queue, takes_part(thread, round)), there = one.reserve(1);
    if (takes_part(thread, round) && here < capacity) as::store_add(&visits[queue * capacity + here], 1U);
    if (there < capacity) as::store_add(&visits[2 * capacity + there], 1U);
  }
}

#if SUITE_CUDA_SYNTAX
using Shape = dim3;

__device__ unsigned thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// Without launch bounds, as users write them.
__global__ void combine_in_block(unsigned table_bytes, float* out) {
  extern __shared__ Bits memory[];
  combine(thread_in_block(), memory, table_bytes, out);
}

__global__ void reserve_in_block(unsigned capacity, unsigned* lengths, unsigned* visits) {
  reserve(thread_in_block(), capacity, lengths, visits);
}
#elif !SUITE_GPU
struct Shape {
  unsigned x, y, z;
};
#endif

#if SUITE_GPU
const Shape shapes[] = {{1}, {31}, {33}, {1000}, {1024}, {32, 32}, {1, 70}, {5, 7, 3}, {2, 8, 64}};
#else
const Shape shapes[] = {{1, 1, 1}};
#endif

constexpr unsigned blocks = 3;

template <unsigned TableBytes>
void two_combiners_in_any_block() {
  for (const Shape shape : shapes) {
    const unsigned threads = shape.x * shape.y * shape.z;
    std::vector<float> wanted(std::size_t(2) * keys * width);
    for (unsigned i = 0; i < threads * rounds; ++i) {
      const unsigned thread = i / rounds, round = i % rounds;
      const std::size_t row = object_of(thread, round) * keys + key_of(thread, round);
      if (!takes_part(thread, round)) continue;
      wanted[row * width] += blocks;
      wanted[row * width + 1] += 2 * blocks;
    }
    const Buffer<float> cells(wanted.size());
#if SUITE_CUDA_SYNTAX
    combine_in_block<<<blocks, shape, 2 * most_bytes>>>(TableBytes, cells.data());
    finish();
#elif SUITE_GPU
    run_in_shape({blocks}, shape, [out = cells.data()](unsigned, unsigned thread) {
      SUITE_SHARED(memory, Bits[std::size_t(2) * most_bytes / sizeof(Bits)]);
      combine(thread, memory, TableBytes, out);
    });
#else
    launch({blocks, 1}, cells, [](Thread, float* out) {
      Bits memory[std::size_t(2) * most_bytes / sizeof(Bits)];
      combine(0, memory, TableBytes, out);
    });
#endif
    expect_all(cells.read(), wanted, std::to_string(threads) + " threads:");
  }
}

void two_reservers_in_any_block() {
  for (const Shape shape : shapes) {
    const unsigned threads = shape.x * shape.y * shape.z, capacity = blocks * threads * rounds;
    std::vector<unsigned> ends{0, 0, capacity}, wanted;
    for (unsigned i = 0; i < threads * rounds; ++i) {
      if (takes_part(i / rounds, i % rounds)) ends[object_of(i / rounds, i % rounds)] += blocks;
    }
    for (unsigned i = 0; i < 3 * capacity; ++i) wanted.push_back(i % capacity < ends[i / capacity]);
    const Buffer<unsigned> lengths(3), visits(wanted.size());
#if SUITE_CUDA_SYNTAX
    reserve_in_block<<<blocks, shape>>>(capacity, lengths.data(), visits.data());
    finish();
#elif SUITE_GPU
    run_in_shape({blocks}, shape,
                 [capacity, counters = lengths.data(), seen = visits.data()](unsigned, unsigned thread) {
                   reserve(thread, capacity, counters, seen);
                 });
#else
    launch(
        {blocks, 1}, capacity, lengths, visits,
        [](Thread, unsigned most, unsigned* counters, unsigned* seen) { reserve(0, most, counters, seen); });
#endif
    expect_all(lengths.read(), ends, std::to_string(threads) + " threads, lengths:");
    expect_all(visits.read(), wanted, std::to_string(threads) + " threads, visits:");
  }
}

const Scenario scenarios[] = {
    {"two combiners in a block of any shape", two_combiners_in_any_block<most_bytes>},
    {"two combiners whose tables take no room", two_combiners_in_any_block<0>},
    {"two reservers in a block of any shape", two_reservers_in_any_block},
};

}  // namespace
}  // namespace suite
