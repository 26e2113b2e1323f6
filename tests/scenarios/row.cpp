// reduce_row against a serial loop, for each way in which lanes can share rows, idle or be absent.
#include <atomsmith/row.hpp>
#include <cstdint>

#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite {
namespace {

using Quad = as::detail::raw<as::detail::types::f32x4>;
using Best = as::value_index<float, int>;

/// The last warp of each block is partial.
constexpr unsigned blocks = 2, block_threads = 120, threads = blocks * block_threads, rows = 97;

enum class Part : unsigned { gives, idles, absent };

struct Lane {
  unsigned key;
  Part part;
};

/// Runs of equal keys, each drawn from `distinct` keys. `left_out` in 8 lanes take the `other` part.
std::vector<Lane> draw_lanes(unsigned run, unsigned distinct, Part other, unsigned left_out) {
  Random random(run + distinct + left_out);
  std::vector<Lane> lanes(threads);
  for (unsigned i = 0, key = 0; i < threads; ++i) {
    if (i % run == 0) key = random.below(distinct);
    lanes[i] = {key, random.below(8) < left_out ? other : Part::gives};
  }
  return lanes;
}

template <class Check>
void for_each_pattern(Check check_pattern) {
  const std::pair<unsigned, unsigned> keys[] = {{1, 1}, {1, 3}, {1, rows}, {3, rows}, {21, rows}};
  const std::pair<Part, unsigned> parts[] = {
      {Part::gives, 0}, {Part::idles, 3}, {Part::idles, 7}, {Part::idles, 8}, {Part::absent, 3}};
  for (const auto& [run, distinct] : keys) {
    for (const auto& [other, left_out] : parts) check_pattern(draw_lanes(run, distinct, other, left_out));
  }
}

/// Values that give the same result in any order. Few are not zero where a sum must stay below 256.
template <class Op, class T>
T draw(Random& random) {
  if constexpr (std::is_same_v<T, Half> || std::is_same_v<T, Bfloat>) {
    return whole<T>(random.below(2));
  } else if constexpr (std::is_same_v<T, Quad>) {
    const float elements[] = {float(random.below(9)), 1, float(random.below(5)), -2};
    return from_bits<T>(bits_of(elements));
  } else if constexpr (std::is_same_v<T, Best>) {
    return {float(random.below(9)), int(random.below(1000))};
  } else if constexpr (std::is_same_v<Op, as::op::mul>) {
    return 2 * T(random.below(50)) + 1;
  } else {
    return T(int(random.below(101)) - 60);
  }
}

/// A row's cells are side by side, or each in a plane of its own. In a `fan` all rows have the same first
/// cell, as triangles around a vertex do, and the call gets no key.
enum class Layout { adjacent, planes, fan };

template <Layout layout, int Count>
SUITE_HOST_DEVICE unsigned index_of(unsigned key, int k) {
  if (layout == Layout::fan && k == 0) return 0;
  // One spare cell after each row gives rows every alignment, and shows a stray update.
  return layout == Layout::adjacent ? key * (Count + 1) + unsigned(k) : unsigned(k) * rows + key;
}

template <class Op, Layout layout, int Count, class T, class... Options>
SUITE_DEVICE void reduce(Thread self, T* cells, Lane lane, const T* all_values, Options... options) {
  T values[Count];
  for (int k = 0; k < Count; ++k) values[k] = all_values[self.id * Count + unsigned(k)];
  if constexpr (layout == Layout::adjacent) {
    as::reduce_row<Op>(cells + index_of<layout, Count>(lane.key, 0), values, options...);
  } else {
    const auto cell = [=](int k) {
      if (lane.part != Part::gives) self.check(false);
      return cells + index_of<layout, Count>(lane.key, k);
    };
    if constexpr (layout == Layout::planes) {
      as::reduce_row<Op>(cell, values, as::key(lane.key), options...);
    } else {
      as::reduce_row<Op>(cell, values, options...);
    }
  }
}

/// `kernel(thread, cells, lanes, values)` must do as a loop over the lanes that give.
template <class Op, class T, int Count, Layout layout, class Kernel>
void check_rows(Kernel kernel) {
  for_each_pattern([&](const std::vector<Lane>& lanes) {
    Random random(5);
    std::vector<T> wanted(rows * (Count + 1)), values(threads * Count);
    for (T& cell : wanted) cell = draw<Op, T>(random);
    for (T& value : values) value = draw<Op, T>(random);
    const Buffer<T> cells(wanted), value_buffer(values);
    const Buffer<Lane> lane_buffer(lanes);
    launch({blocks, block_threads}, cells, lane_buffer, value_buffer, kernel);
    for (unsigned i = 0; i < threads * Count; ++i) {
      const Lane lane = lanes[i / Count];
      if (lane.part != Part::gives) continue;
      T& cell = wanted[index_of<layout, Count>(lane.key, int(i % Count))];
      using Type = as::detail::planned_type<Op, T>;
      using Word = typename Type::bits;
      cell = from_bits<T>(bits_of(as::detail::result_of<Op, Type>(from_bits<Word>(bits_of(cell)),
                                                                  from_bits<Word>(bits_of(values[i])))));
    }
    expect_all(cells.read(), wanted);
  });
}

template <class Op, class T, int Count, Layout layout = Layout::adjacent>
void with_only_if() {
  check_rows<Op, T, Count, layout>(
      [] SUITE_DEVICE(Thread self, T* cells, const Lane* lanes, const T* values) {
        const Lane lane = lanes[self.id];
        if (lane.part == Part::absent) return;
        reduce<Op, layout, Count>(self, cells, lane, values, as::only_if(lane.part == Part::gives));
      });
}

/// Two calls on the sides of a branch, with tags.
template <class Op, class T, int Count, Layout layout = Layout::adjacent>
void diverged() {
  check_rows<Op, T, Count, layout>(
      [] SUITE_DEVICE(Thread self, T* cells, const Lane* lanes, const T* values) {
        const Lane lane = lanes[self.id];
        if (lane.part != Part::gives) return;
        if (self.id < 64 || self.id % 3 == 0) {
          reduce<Op, layout, Count>(self, cells, lane, values);
        } else {
          reduce<Op, layout, Count>(self, cells, lane, values, as::scope::system, as::space::global);
        }
      });
}

/// Each block sums in shared memory, where a float add is a loop, and passes on what it has.
void in_shared_memory() {
#if SUITE_GPU
  check_rows<as::op::add, float, 7, Layout::adjacent>(
      [] SUITE_DEVICE(Thread self, float* cells, const Lane* lanes, const float* values) {
        constexpr unsigned size = rows * 8;
        SUITE_SHARED(sums, float[size]);
        for (unsigned i = self.id % block_threads; i < size; i += block_threads) sums[i] = 0;
        sync_block();
        const Lane lane = lanes[self.id];
        if (lane.part != Part::absent) {
          const as::only_if gives(lane.part == Part::gives);
          reduce<as::op::add, Layout::adjacent, 7>(self, sums, lane, values, gives, as::scope::block);
        }
        sync_block();
        for (unsigned i = self.id % block_threads; i < size; i += block_threads) {
          as::store_add(cells + i, sums[i], as::order::relaxed);
        }
      });
#else
  skip("this platform has no shared memory");
#endif
}

/// On a GPU, each lane's row has the same address there.
void on_the_stack() {
  launch({1, 64}, [] SUITE_DEVICE(Thread self) {
    unsigned own[3] = {1, 2, 3};
    const unsigned values[] = {self.id, 1, 2};
    as::reduce_row<as::op::add>(own, values);
    as::reduce_row<as::op::add>([&](int k) { return own + 2 - k; }, values, as::key(0),
                                as::only_if(self.id % 2 == 0));
    const unsigned again = 1 - self.id % 2;
    self.expect(own[0], 1 + self.id + 2 * again);
    self.expect(own[2], 5 + self.id * again);
  });
}

void a_thread_sees_its_own_values() {
  const Buffer<std::uint64_t> cells(6);
  launch({1, 64}, cells, [] SUITE_DEVICE(Thread self, std::uint64_t* out) {
    const std::uint64_t mine = std::uint64_t(1) << self.id, values[] = {mine, mine, mine};
    std::uint64_t* const row = self.id < 45 ? out : out + 3;
    as::reduce_row<as::op::add>(row, values);
    for (int k = 0; k < 3; ++k) self.check((as::load(row + k, as::order::relaxed) & mine) != 0);
  });
}

using as::op::add;

const Scenario scenarios[] = {
    {"rows of 9 floats", with_only_if<add, float, 9>},
    {"rows of 9 floats that lie apart", with_only_if<add, float, 9, Layout::planes>},
    {"rows that share only their first cell", with_only_if<add, float, 3, Layout::fan>},
    {"rows that share only their first cell, under a branch", diverged<as::op::max, int, 4, Layout::fan>},
    {"rows of 4 floats under a branch", diverged<add, float, 4>},
    {"rows of 24 doubles that lie apart", with_only_if<add, double, 24, Layout::planes>},
    {"rows of 35 ints", with_only_if<add, int, 35>},
    {"rows of 2 ints under a branch", diverged<add, int, 2>},
    {"rows of 3 bytes", with_only_if<add, std::uint8_t, 3>},
    {"rows of 33 f16", with_only_if<add, Half, 33>},
    {"rows of 8 bf16", with_only_if<add, Bfloat, 8>},
    {"rows of one float4", with_only_if<add, Quad, 1>},
    {"rows of maxima", with_only_if<as::op::max, float, 6>},
    {"rows of products under a branch", diverged<as::op::mul, std::uint64_t, 2, Layout::planes>},
    {"rows of differences, which do not fold", with_only_if<as::op::sub, int, 2>},
    {"rows of arg-minima, which have no identity", with_only_if<as::op::min, Best, 2>},
    {"rows in shared memory", in_shared_memory},
    {"rows on the stack", on_the_stack},
    {"a thread sees its own row", a_thread_sees_its_own_values},
};

}  // namespace
}  // namespace suite
