// The vendors' small vectors, component by component.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/row.hpp>
#include <cstdint>

#include "scenario.hpp"

#if !SUITE_CUDA_SYNTAX
// NOLINTBEGIN(misc-use-internal-linkage): the vendors declare them so.
struct int1 {
  int x;
};
struct alignas(8) int2 {
  int x, y;
};
struct char3 {
  signed char x, y, z;
};
struct alignas(8) ushort4 {
  unsigned short x, y, z, w;
};
struct float3 {
  float x, y, z;
};
struct double3 {
  double x, y, z;
};
// NOLINTEND(misc-use-internal-linkage)
#endif

namespace suite {
namespace {

struct alignas(16) Quad {
  long long x, y, z, w;
};
struct Point {
  float x, y;
};
struct Raw {
  std::uint16_t x;
};
struct Particle {
  float x, y, z, mass;
};
struct Mixed {
  float x;
  int y;
};
struct Packed {
  int x : 16, y : 16, rest;
};

template <class T>
constexpr bool adds = as::is_supported_v<as::op::add, T>;

static_assert(adds<int1> && adds<Point> && adds<Quad>);
// Either might be a quaternion or a sorted pair.
static_assert(!as::is_supported_v<as::op::mul, Quad> && !as::is_supported_v<as::op::min, Point>);
static_assert(as::is_supported_v<as::op::mul, float3> && as::is_supported_v<as::op::min, ushort4>);
static_assert(!adds<Raw> && !adds<Particle> && !adds<Mixed> && !adds<Packed>);
static_assert(as::is_supported_v<as::op::bit_xor, int2> && !as::is_supported_v<as::op::bit_xor, float3>);
#ifndef ATOMSMITH_FORCE_FALLBACKS
static_assert(as::is_native_v<as::op::add, int1, as::target::sm_90>);
static_assert(as::lowering_v<as::op::add, int2, as::target::sm_90> == as::lowering::cas_loop);
static_assert(as::lowering_v<as::op::add, int2, as::target::sm_90, as::form::store_t> ==
              as::lowering::rewrite);
#endif
static_assert(as::lowering_v<as::op::add, float3, as::target::sm_90> == as::lowering::locked);

template <class T>
using Element = std::remove_cv_t<decltype(T::x)>;

/// Component `k` is `first + k * step`.
template <class T>
SUITE_HOST_DEVICE T ramp(int first, int step) {
  Element<T> elements[sizeof(T) / sizeof(Element<T>)];
  for (Element<T>& element : elements) {
    element = static_cast<Element<T>>(first);
    first += step;
  }
  T vector;
  __builtin_memcpy(static_cast<void*>(&vector), elements, sizeof vector);
  return vector;
}

template <class T>
void expect_ramp(const T& got, int first, int step, Place place = Place::here()) {
  const T wanted = ramp<T>(first, step);
  check(__builtin_memcmp(&got, &wanted, sizeof(T)) == 0, "a ramp from " + std::to_string(first), place);
}

// The sums of the narrow types wrap, so a carry into the next component would show.
template <class T>
void reductions() {
  const Buffer<T> cells(8);
  launch({2, 50}, cells, [] SUITE_DEVICE(Thread self, T* cell) {
    const T pair[] = {ramp<T>(1, 1), ramp<T>(2, 0)};
    as::store_add(cell, ramp<T>(700, 3), as::order::relaxed);
    if constexpr (as::is_supported_v<as::op::max, T>) as::reduce_max(cell + 2, ramp<T>(int(self.id), 1));
    as::reduce_row<as::op::add>(cell + 3, pair);
    as::atomic_span<T>(cell, 8).store_add(5, pair, 1);
  });
  expect_ramp(cells[0], 70000, 300);
  expect_ramp(cells[1], 0, 0);
  if constexpr (!std::is_same_v<T, Quad> && !std::is_same_v<T, Point>) expect_ramp(cells[2], 99, 1);
  expect_ramp(cells[3], 100, 100);
  expect_ramp(cells[4], 200, 0);
  expect_ramp(cells[5], 100, 100);
  expect_ramp(cells[6], 0, 0);
}

/// Each old value is one that the whole vector had.
template <class T>
void whole_updates() {
  if (sizeof(T) > 8 && sizeof(T) <= 16) require_wide_atomics();
  const Buffer<as::atomic<T>> cells(1);
  launch({2, 20}, cells,
         [] SUITE_DEVICE(Thread self [[maybe_unused]], as::atomic<T> * cell [[maybe_unused]]) {
           if constexpr (sizeof(T) <= 8 || sizeof(T) > 16 || has_wide_atomics) {
             const T old = cell->fetch_add(ramp<T>(1, 1));
             self.check(old.y == 2 * old.x);
           }
         });
  T last;
  copy_bytes(&last, cells.data(), sizeof last);
  expect_ramp(last, 40, 40);
}

void under_a_lock() {
  const Buffer<float3> cells(2);
  const Buffer<as::lock_table<>> locks(1);
  launch({2, 20}, cells, locks, [] SUITE_DEVICE(Thread self, float3 * cell, as::lock_table<> * table) {
    const float3 next = as::atomic_ref<float3>(cell[1], *table) += ramp<float3>(1, 1);
    self.check(next.z == 3 * next.x);
  });
  expect_ramp(cells[1], 40, 40);
}

void through_a_combiner() {
  const Buffer<float3> cells(5);
  launch({2, 64}, cells, [] SUITE_DEVICE(Thread self, float3 * out) {
    using Combiner = as::block_combiner<as::op::add, float3, 16>;
    SUITE_SHARED(table, Combiner::storage);
    Combiner sums(table, out, 5);
    sums.update(self.id % 4, ramp<float3>(int(self.id % 4), 1));
    sums.flush();
  });
  for (int key = 0; key < 4; ++key) expect_ramp(cells[std::size_t(key)], 32 * key, 32);
  expect_ramp(cells[4], 0, 0);
}

const Scenario scenarios[] = {
    {"reductions of int1", reductions<int1>},
    {"reductions of int2", reductions<int2>},
    {"reductions of char3", reductions<char3>},
    {"reductions of ushort4", reductions<ushort4>},
    {"reductions of float3", reductions<float3>},
    {"reductions of four long longs", reductions<Quad>},
    {"reductions of two floats with no alignment", reductions<Point>},
    {"whole updates of int2", whole_updates<int2>},
    {"whole updates of char3", whole_updates<char3>},
    {"whole updates of float3", whole_updates<float3>},
    {"whole updates of double3", whole_updates<double3>},
    {"a float3 under a lock", under_a_lock},
    {"float3 through a combiner", through_a_combiner},
};

}  // namespace
}  // namespace suite
