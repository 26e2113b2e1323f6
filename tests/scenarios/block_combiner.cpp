// block_combiner against a serial loop, for key patterns that fill, miss and overflow its table.
#include <atomsmith/block_combiner.hpp>
#include <cmath>
#include <cstdint>

#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite {
namespace {

constexpr unsigned key_range = 1 << 16, updates = 20'011;

std::vector<std::vector<unsigned>> key_patterns() {
  std::vector<std::vector<unsigned>> patterns(8);
  Random random(7);
  for (unsigned i = 0; i < updates; ++i) {
    patterns[0].push_back(0);
    patterns[1].push_back(random.below(256));
    patterns[2].push_back(random.below(key_range));
    patterns[3].push_back(unsigned(std::pow(key_range, random.fraction())) - 1);
    patterns[4].push_back(random.below(32) * 2048 + 2047);
    // The largest range that gives each key its own slot, and one more.
    patterns[6].push_back(i % 2048);
    patterns[7].push_back(i % 2049);
    // The pattern changes halfway, after the table has settled on the first.
    patterns[5].push_back(i < updates / 2 ? random.below(key_range) : i / 64);
  }
  return patterns;
}

template <class Combiner, class T>
void scatter(Grid grid, T* out, std::size_t size, const unsigned* keys, const T* values) {
  launch(grid, out, size, keys, values,
         [] SUITE_DEVICE(Thread self, T* cells, std::size_t bound, const unsigned* key, const T* value) {
           SUITE_SHARED(table, typename Combiner::storage);
           Combiner combiner(table, cells, bound);
           // Flushing after each part shows that the table is empty again, and still works.
           for (unsigned part = 0; part < 2; ++part) {
             const unsigned first = part * (updates / 5), end = part == 0 ? updates / 5 : updates;
             for (unsigned i = first + self.id; i < end; i += self.total) combiner.update(key[i], value[i]);
             combiner.flush();
           }
           combiner.flush();
         });
}

template <class Combiner, class T, class Draw, class Apply>
void check_combiner(T initial, Draw draw, Apply apply) {
  int pattern = 0;
  for (const std::vector<unsigned>& keys : key_patterns()) {
    Random random(8);
    std::vector<T> values, wanted(key_range, initial);
    for (const unsigned key : keys) {
      values.push_back(draw(random));
      wanted[key] = apply(wanted[key], values.back());
    }
    const Buffer<unsigned> key_buffer(keys);
    const Buffer<T> value_buffer(values);
    const std::size_t tightest = *std::max_element(keys.begin(), keys.end()) + 1;
    for (const Grid grid : {Grid(1, 3), SUITE_GPU ? Grid(3, 251) : Grid(1, 1)}) {
      for (const std::size_t size : {tightest, ~std::size_t(0)}) {
        const Buffer<T> cells(std::vector<T>(key_range, initial));
        scatter<Combiner>(grid, cells.data(), size, key_buffer.data(), value_buffer.data());
        expect_all(cells.read(), wanted,
                   "pattern " + std::to_string(pattern) + ", size " + std::to_string(size) + ":");
      }
    }
    ++pattern;
  }
}

// The cells start at -0, which a flush of an untouched slot would turn into +0.
template <unsigned Slots>
void float_sums() {
  check_combiner<as::block_combiner<as::op::add, float, Slots>>(
      -0.0f, [](Random& random) { return float(random.below(9)) - 3.5f; },
      [](float a, float b) { return a + b; });
}

template <class T>
void integer_sums() {
  check_combiner<as::block_combiner<as::op::add, T>>(
      T(5), [](Random& random) { return T(random.next()); }, [](T a, T b) { return T(a + b); });
}

void float_maxima() {
  const auto draw = [](Random& random) {
    return random.below(9) == 0 ? NAN : float(random.fraction() - 0.9);
  };
  check_combiner<as::block_combiner<as::op::max, float>>(-INFINITY, draw,
                                                         [](float a, float b) { return b > a ? b : a; });
}

void products() {
  using T = std::uint64_t;
  check_combiner<as::block_combiner<as::op::mul, T, 256>>(
      T(3), [](Random& random) { return random.next() | 1; }, [](T a, T b) { return a * b; });
}

// It has no identity to fill the table with.
void arg_minima() {
  using Pair = as::value_index<int, int>;
  const auto draw = [](Random& random) {
    const int value = int(random.below(50)) - 25;
    return Pair(value, int(random.below(1000)));
  };
  check_combiner<as::block_combiner<as::op::min, Pair, 256>>(Pair(20, 0), draw, [](Pair a, Pair b) {
    return b.value() < a.value() || (b.value() == a.value() && b.index() < a.index()) ? b : a;
  });
}

// Only the addresses that the keys reach have to exist, so `out` can start far below the buffer.
void keys_beyond_32_bits() {
#if __SIZEOF_SIZE_T__ == 4
  skip("addresses have 32 bits here");
#else
  const Buffer<unsigned> cells(4);
  for (const std::size_t base : {(std::size_t(1) << 32) - 2, std::size_t(5) << 32}) {
    launch({2, 50}, reinterpret_cast<std::uintptr_t>(cells.data()) - base * sizeof(unsigned), base,
           [] SUITE_DEVICE(Thread self, std::uintptr_t out, std::size_t first) {
             using Combiner = as::block_combiner<as::op::add, unsigned, 64>;
             SUITE_SHARED(table, Combiner::storage);
             // NOLINTNEXTLINE(performance-no-int-to-ptr)
             Combiner combiner(table, reinterpret_cast<unsigned*>(out));
             combiner.update(first + self.id % 4, 1);
             combiner.flush();
           });
  }
  expect_all(cells.read(), {50, 50, 50, 50});
#endif
}

// The largest key is a key like any other. Here it wraps, to the cell before `out`.
void the_largest_keys() {
  const Buffer<unsigned> cells(3);
  launch({2, 48}, cells.data() + 2, [] SUITE_DEVICE(Thread self, unsigned* out) {
    using Combiner = as::block_combiner<as::op::add, unsigned, 64>;
    SUITE_SHARED(table, Combiner::storage);
    Combiner combiner(table, out);
    for (int repeat = 0; repeat < 2; ++repeat) combiner.update(0 - std::size_t(self.id % 3), 1);
    combiner.flush();
  });
  expect_all(cells.read(), {64, 64, 64});
}

// The lanes of a warp have equal keys, but for different combiners. With one target, only the tables differ.
void two_combiners_in_a_warp() {
  for (const std::size_t apart : {4, 0}) {
    const Buffer<float> cells(12);
    launch({1, 64}, cells, apart, [] SUITE_DEVICE(Thread self, float* out, std::size_t offset) {
      using Combiner = as::block_combiner<as::op::add, float>;
      SUITE_SHARED(first_table, Combiner::storage);
      SUITE_SHARED(second_table, Combiner::storage);
      Combiner first(first_table, out), second(second_table, out + offset);
      Combiner& mine = self.id % 4 == 3 ? second : first;
      for (unsigned key = 0; key < 4; ++key) mine.update(key, 1);
      first.flush();
      if (self.id < 4) out[8 + self.id] = as::load(out + self.id);
      second.flush();
    });
    const auto got = cells.read();
    const float moved = apart != 0 ? 16 : 0, kept = 64 - moved;
    expect_all<float>({got.begin(), got.begin() + 8}, {kept, kept, kept, kept, moved, moved, moved, moved});
    // Only on a GPU is a flush a barrier, after which the first combiner's share can be seen by itself.
    if (SUITE_GPU) expect_all<float>({got.begin() + 8, got.end()}, {48, 48, 48, 48});
  }
}

const Scenario scenarios[] = {
    {"combined updates to the largest keys", the_largest_keys},
    {"two combiners in a warp", two_combiners_in_a_warp},
    {"combined float sums", float_sums<2048>},
    {"combined float sums in a tiny table", float_sums<4>},
    {"combined counts", integer_sums<unsigned>},
    {"combined byte sums", integer_sums<std::uint8_t>},
    {"combined float maxima", float_maxima},
    {"combined products", products},
    {"combined arg-minima", arg_minima},
    {"combined keys beyond 32 bits", keys_beyond_32_bits},
};

}  // namespace
}  // namespace suite
