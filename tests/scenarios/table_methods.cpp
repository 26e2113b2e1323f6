// The ways in which a table avoids a loop, or overlaps several: every carry counts, and so does every failed
// swap.
#include <array>
#include <atomsmith/block_combiner.hpp>
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

constexpr unsigned blocks = 3, block_threads = 128, turns = 9, most_keys = 50;

/// Lower halves wrap often, upper halves are sometimes zero, and some terms are negative.
ATOMSMITH_HOST_DEVICE std::int64_t wide_term(unsigned id, unsigned turn) {
  const std::int64_t terms[] = {0xFFFF'FFFF, -1, 1, 0x7'8000'0001, -0x3'0000'0000};
  return terms[(id + turn * turn) % 5];
}

struct WidePair {
  std::int64_t x, y;
};

ATOMSMITH_HOST_DEVICE unsigned key_of(unsigned id, unsigned turn, unsigned keys) {
  return (id * 7 + turn) % keys;
}

/// `T` is a pair of 64-bit integers, as a row or as a vector.
template <class T>
void carries_add_up() {
  using Cell = std::remove_extent_t<T>;
  for (const unsigned keys : {1U, most_keys}) {
    const Buffer<std::int64_t> cells(std::size_t(2) * most_keys);
    launch({blocks, block_threads}, cells, keys,
           [] SUITE_DEVICE(Thread self, std::int64_t* out, unsigned size) {
             using Combiner = as::block_combiner<as::op::add, T, 64>;
             SUITE_SHARED(table, typename Combiner::storage);
             Combiner sums(table, static_cast<Cell*>(static_cast<void*>(out)), most_keys);
             for (unsigned turn = 0; turn < turns; ++turn) {
               sums.update(key_of(self.id, turn, size),
                           WidePair{wide_term(self.id, turn), wide_term(turn, self.id)});
             }
             sums.flush();
           });
    std::vector<std::int64_t> wanted(std::size_t(2) * most_keys);
    for (unsigned id = 0; id < blocks * block_threads; ++id) {
      for (unsigned turn = 0; turn < turns; ++turn) {
        const std::size_t key = key_of(id, turn, keys);
        wanted[2 * key] += wide_term(id, turn);
        wanted[2 * key + 1] += wide_term(turn, id);
      }
    }
    expect_all(cells.read(), wanted, std::to_string(keys) + " keys");
  }
}

void overlapped_swaps_that_fail_are_repeated() {
  const Buffer<float> cells(std::size_t(3) * most_keys);
  launch({blocks, block_threads}, cells, [] SUITE_DEVICE(Thread self, float* out) {
    using Combiner = as::block_combiner<as::op::add, float[3], 64>;
    SUITE_SHARED(table, Combiner::storage);
    Combiner sums(table, out, most_keys);
    for (unsigned turn = 0; turn < turns; ++turn) {
      sums.update(key_of(self.id, turn, 19), std::array<float, 3>{1, 0, -2});
    }
    sums.flush();
  });
  std::vector<float> wanted(std::size_t(3) * most_keys);
  for (unsigned id = 0; id < blocks * block_threads; ++id) {
    for (unsigned turn = 0; turn < turns; ++turn) {
      const std::size_t key = key_of(id, turn, 19);
      wanted[3 * key] += 1;
      wanted[3 * key + 2] -= 2;
    }
  }
  expect_all(cells.read(), wanted);
}

const Scenario scenarios[] = {
    {"a table of rows of 64-bit integers keeps every carry", carries_add_up<std::int64_t[2]>},
    {"a table of vectors of 64-bit integers keeps every carry", carries_add_up<WidePair>},
    {"a table of rows of floats repeats the swaps that fail", overlapped_swaps_that_fail_are_repeated},
};

}  // namespace
}  // namespace suite
