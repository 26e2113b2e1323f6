// block_combiner's tables of a run-time size, of rows and of a wider type, and when it steps aside.
#include <atomsmith/block_combiner.hpp>
#include <cmath>
#include <cstdint>

#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite {
namespace {

using BfloatPair = as::detail::raw<as::detail::types::bf16x2>;
using FloatPair = as::detail::raw<as::detail::types::f32x2>;

// Programs may depend on these.
static_assert(sizeof(as::block_combiner<as::op::add, float>::storage) == std::size_t(2048) * 8);
static_assert(sizeof(as::block_combiner<as::op::add, std::uint8_t, 1>::storage) == 8);
static_assert(as::block_combiner<as::op::add, float[3], as::dynamic_slots>::bytes_for(101) == 1216);
static_assert(
    as::block_combiner<as::op::add, Bfloat, as::dynamic_slots, as::accumulate_in<float>>::bytes_for(8) == 32);

constexpr unsigned updates = 6007, most_bytes = 16384, guard_bytes = 32;
constexpr unsigned char guard = 0xA5;

/// The part of a block's shared memory that a dynamic table gets.
struct Room {
  unsigned offset, bytes;
};

std::vector<std::vector<unsigned>> key_patterns() {
  std::vector<std::vector<unsigned>> patterns(6);
  Random random(7);
  for (unsigned i = 0; i < updates; ++i) {
    patterns[0].push_back(random.below(3));
    patterns[1].push_back(random.below(301));
    patterns[2].push_back(unsigned(std::pow(9000, random.fraction())) - 1);
    patterns[3].push_back(i / 3);
    patterns[4].push_back(i / 11);
    // The threads have stepped aside when the hot keys arrive.
    patterns[5].push_back(i < updates / 2 ? i : random.below(5));
  }
  return patterns;
}

template <class Row, class Combiner, class T>
SUITE_DEVICE void feed(Thread self, Combiner& combiner, const unsigned* keys, const T* values) {
  // Flushing after each part shows that the table is empty again, and still works.
  for (unsigned part = 0; part < 2; ++part) {
    const unsigned first = part * (updates / 5), end = part == 0 ? updates / 5 : updates;
    for (unsigned i = first + self.id; i < end; i += self.total) {
      combiner.update(keys[i], reinterpret_cast<const Row*>(values)[i]);
    }
    combiner.flush();
  }
}

template <class Combiner, class Row, unsigned Slots, class T>
void scatter(Grid grid, Room given, T* cells, std::size_t bound, const unsigned* key_data,
             const T* value_data) {
  launch(grid, given, cells, bound, key_data, value_data, grid.threads,
         [] SUITE_DEVICE(Thread self, Room room, T* out, std::size_t size, const unsigned* keys,
                         const T* values, unsigned threads) {
           if constexpr (Slots == as::dynamic_slots) {
             SUITE_SHARED(memory, Bits[(most_bytes + 3 * guard_bytes) / sizeof(Bits)]);
             unsigned char* const before = reinterpret_cast<unsigned char*>(memory) + room.offset;
             unsigned char* const after = before + guard_bytes + room.bytes;
             const bool guards = !SUITE_GPU || self.id % threads == 0;
             for (unsigned i = 0; guards && i < guard_bytes; ++i) before[i] = after[i] = guard;
             Combiner combiner(before + guard_bytes, room.bytes, out, size);
             feed<Row>(self, combiner, keys, values);
             for (unsigned i = 0; i < guard_bytes; ++i) self.check(before[i] == guard && after[i] == guard);
           } else {
             (void)room, (void)threads;
             SUITE_SHARED(table, typename Combiner::storage);
             Combiner combiner(table, out, size);
             feed<Row>(self, combiner, keys, values);
           }
         });
}

template <class Op, class Row, unsigned Slots, class... Options, class T, class Draw, class Apply>
void check_table(T initial, Draw draw, Apply apply) {
  constexpr std::size_t width = std::max<std::size_t>(std::extent_v<Row>, 1);
  std::vector<Room> rooms{{0, most_bytes}};
  if (Slots == as::dynamic_slots) rooms.insert(rooms.end(), {{3, 0}, {5, 40}, {4, 1220}, {0, 1216}});
  int pattern = 0;
  for (const std::vector<unsigned>& keys : key_patterns()) {
    const std::size_t tightest = *std::max_element(keys.begin(), keys.end()) + 1;
    Random random(8);
    std::vector<T> values, wanted((tightest + 1) * width, initial);
    for (const unsigned key : keys) {
      for (std::size_t cell = key * width; cell < (key + 1) * width; ++cell) {
        values.push_back(draw(random));
        wanted[cell] = apply(wanted[cell], values.back());
      }
    }
    const Buffer<unsigned> key_buffer(keys);
    const Buffer<T> value_buffer(values);
    for (const Room room : rooms) {
      for (const std::size_t size : {tightest, ~std::size_t(0)}) {
        const Buffer<T> cells(std::vector<T>(wanted.size(), initial));
        const Grid grid = SUITE_GPU ? Grid(2, 83) : Grid(1, 2);
        scatter<as::block_combiner<Op, Row, Slots, Options...>, Row, Slots>(
            grid, room, cells.data(), size, key_buffer.data(), value_buffer.data());
        expect_all(cells.read(), wanted,
                   "pattern " + std::to_string(pattern) + ", " + std::to_string(room.bytes) +
                       " bytes, size " + std::to_string(size) + ":");
      }
    }
    ++pattern;
  }
}

// Floats start at -0, which a flush of an untouched slot would turn into +0.
template <class Row, unsigned Slots, class... Options>
void sums() {
  using T = std::remove_extent_t<Row>;
  check_table<as::op::add, Row, Slots, Options...>(
      T(-0.0), [](Random& random) { return T(random.below(9) + 1); }, [](T a, T b) { return T(a + b); });
}

// It has no identity to fill the table with.
void rows_of_arg_minima() {
  using Pair = as::value_index<int, int>;
  const auto draw = [](Random& random) {
    const int value = int(random.below(50)) - 25;
    return Pair(value, int(random.below(1000)));
  };
  check_table<as::op::min, Pair[2], as::dynamic_slots>(Pair(20, 0), draw, [](Pair a, Pair b) {
    return b.value() < a.value() || (b.value() == a.value() && b.index() < a.index()) ? b : a;
  });
}

/// Adds 1,024 times to each of three keys in turn. In bfloat16 alone, a sum of ones stalls at 256.
template <class T, class... Options>
void check_wider_sums(T term, T total) {
  for (const std::size_t bound : {std::size_t(3), ~std::size_t(0)}) {
    const Buffer<T> cells(3);
    launch({1, 1}, cells, bound, term, [] SUITE_DEVICE(Thread, T* out, std::size_t size, T value) {
      using Combiner = as::block_combiner<as::op::add, T, 16, as::scope::device_t, Options...>;
      SUITE_SHARED(table, typename Combiner::storage);
      Combiner combiner(table, out, size);
      for (unsigned i = 0; i < 3 * 1024; ++i) combiner.update(i % 3, value);
      combiner.flush();
    });
    expect_all(cells.read(), {total, total, total});
  }
}

void wider_sums() {
  check_wider_sums<Bfloat>({0x3F80}, {0x4480});
  check_wider_sums<Bfloat, as::accumulate_in<float>>({0x3F80}, {0x4480});
  check_wider_sums<BfloatPair>({0xC0003F80}, {0xC5004480});
  check_wider_sums<BfloatPair, as::accumulate_in<FloatPair>>({0xC0003F80}, {0xC5004480});
  // In e4m3, 1,024 eighths make 128.
  check_wider_sums<as::detail::raw<as::detail::types::f8_e4m3>>({0x20}, {0x70});
  // A float sum of these would round at each step.
  check_wider_sums<float, as::accumulate_in<double>>(0.1f, 0.1f * 1024);
}

// What has gone to `out` before the flush shows which updates took a slot.
void stepping_aside_and_back() {
  constexpr unsigned fresh_keys = 1000, hot_updates = 1000;
  const Buffer<unsigned> cells(fresh_keys + 2);
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, unsigned* out) {
    using Combiner = as::block_combiner<as::op::add, unsigned>;
    SUITE_SHARED(table, Combiner::storage);
    Combiner combiner(table, out);
    for (unsigned key = 0; key < fresh_keys; ++key) combiner.update(key, 1);
    for (unsigned i = 0; i < hot_updates; ++i) combiner.update(fresh_keys + i % 2, 1);
    unsigned passed = 0;
    for (unsigned key = 0; key < fresh_keys; ++key) passed += as::load(out + key);
    self.check(passed > fresh_keys * 9 / 10);
    self.check(as::load(out + fresh_keys) + as::load(out + fresh_keys + 1) < hot_updates / 10);
    combiner.flush();
  });
  std::vector<unsigned> wanted(fresh_keys, 1);
  wanted.resize(fresh_keys + 2, hot_updates / 2);
  expect_all(cells.read(), wanted);
}

// Braces around a value of several parts must not be taken for a row.
void values_in_braces() {
  using Pair = as::value_index<int, int>;
  const Buffer<Pair> cell({Pair(9, 9)});
  launch({1, 1}, cell, [] SUITE_DEVICE(Thread, Pair * out) {
    using Combiner = as::block_combiner<as::op::min, Pair, 4>;
    SUITE_SHARED(table, Combiner::storage);
    Combiner combiner(table, out);
    combiner.update(0, {3, 4});
    combiner.flush();
  });
  expect(cell[0], Pair(3, 4));
}

const Scenario scenarios[] = {
    {"float sums in a table of a run-time size", sums<float, as::dynamic_slots>},
    {"rows of bytes in a table of a run-time size", sums<std::uint8_t[3], as::dynamic_slots>},
    {"rows of arg-minima in a table of a run-time size", rows_of_arg_minima},
    {"combined rows of floats", sums<float[3], 512>},
    {"combined rows that are too long to hold", sums<float[5], 64, as::accumulate_in<double>>},
    {"sums that are accumulated in a wider type", wider_sums},
    {"a combined value in braces", values_in_braces},
    {"a combiner steps aside, and comes back for hot keys", stepping_aside_and_back},
};

}  // namespace
}  // namespace suite
