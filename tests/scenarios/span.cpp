// atomic_span, whose wider instructions must stay inside it.
#include <atomsmith/span.hpp>
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

using Half = as::detail::raw<as::detail::types::f16>;
using Bfloat = as::detail::raw<as::detail::types::bf16>;

/// The bits of a small whole number.
template <class T>
SUITE_HOST_DEVICE T whole(unsigned number) {
  if constexpr (std::is_arithmetic_v<T>) {
    return T(number);
  } else {
    const auto single = unsigned(bits_of(float(number)));
    const unsigned half = number == 0 ? 0 : (single - (112u << 23)) >> 13;
    return from_bits<T>(std::is_same_v<T, Half> ? half : single >> 16);
  }
}

constexpr unsigned capacity = 32;

/// Guards that a stray add of either zero would change: -0, and NaNs with a payload.
template <class T>
std::vector<T> guards_of() {
  return {from_bits<T>(Bits(1) << (8 * sizeof(T) - 1)), from_bits<T>(~Bits(0)),
          from_bits<T>(~Bits(0) >> 1 ^ 2)};
}

/// Calls `update(data, size)` on spans of many sizes at every alignment. It adds `added` to each element.
template <class T, class Update>
void check_within_bounds(unsigned added, Update update) {
  for (const T& guard : guards_of<T>()) {
    for (unsigned start = 4; start < 8; ++start) {
      for (const unsigned size : {0u, 1u, 2u, 3u, 4u, 7u, 17u}) {
        std::vector<T> wanted(capacity, guard);
        std::fill_n(wanted.begin() + start, size, whole<T>(1));
        const Buffer<T> cells(wanted);
        update(cells.data() + start, size);
        std::fill_n(wanted.begin() + start, size, whole<T>(1 + added));
        expect_all(cells.read(), wanted, std::to_string(size) + " from " + std::to_string(start) + ":");
      }
    }
  }
}

template <class T, class... Options>
void add_by_element(T* data, unsigned size) {
  launch({1, 5}, data, size, [] SUITE_DEVICE(Thread, T* first, unsigned count) {
    const as::atomic_span<T, as::thread_scope_device> span(first, count);
    for (unsigned i = 0; i < count; ++i) span[i].store_add(whole<T>(2), Options{}...);
  });
}

template <class T>
void add_by_run(T* data, unsigned size) {
  launch({1, 5}, data, size, [] SUITE_DEVICE(Thread self, T* first, unsigned count) {
    const as::atomic_span<T, as::thread_scope_device> span(first, count);
    T values[capacity];
    for (T& value : values) value = whole<T>(2);
    const unsigned split = self.id < count ? self.id : count;
    span.store_add(0, values, split, as::order::relaxed);
    span.store_add(split, values + 1, count - split, as::order::release);
  });
}

template <class T>
void elements_stay_within_bounds() {
  check_within_bounds<T>(10, add_by_element<T, as::order::relaxed_t>);
  check_within_bounds<T>(10, add_by_element<T, as::order::relaxed_t, as::policy::contended_t>);
}

template <class T>
void runs_stay_within_bounds() {
  check_within_bounds<T>(10, add_by_run<T>);
}

template <class T>
void runs_keep_their_order() {
  std::vector<T> values, wanted(capacity, whole<T>(0));
  for (unsigned i = 0; i < 19; ++i) {
    values.push_back(whole<T>(i + 1));
    wanted[3 + i] = whole<T>(4 * (i + 1));
  }
  const Buffer<T> cells(capacity), operands(values);
  launch({2, 2}, cells.data(), operands.data(), [] SUITE_DEVICE(Thread, T* data, const T* operand) {
    as::atomic_span<T>(data, capacity).store_add(3, operand, 19);
  });
  expect_all(cells.read(), wanted);
}

// Only a NaN's payload may change in the other half of a packed add.
template <class T>
void a_neighbour_inside_keeps_its_value() {
  for (const unsigned bits : {0x8000u, 0x0000u, 0x0001u, 0x8001u, 0x7BFFu}) {
    const T other = from_bits<T>(bits);
    const Buffer<T> cells{whole<T>(0), other, other, whole<T>(0)};
    launch({1, 40}, cells.data(), [] SUITE_DEVICE(Thread self, T* data) {
      const as::atomic_span<T, as::thread_scope_device> span(data, 4);
      span[self.id % 2 * 3].store_add(whole<T>(3), as::order::relaxed);
      span[self.id % 2 * 3].store_sub(whole<T>(1), as::order::relaxed);
    });
    expect_all(cells.read(), {whole<T>(40), other, other, whole<T>(40)});
  }
}

template <class T>
SUITE_DEVICE void add_to_five(T* data) {
  const as::atomic_span<T> span(data, 5);
  const T values[] = {whole<T>(1), whole<T>(1), whole<T>(1), whole<T>(1), whole<T>(1)};
  span.store_add(0, values, 5, as::order::relaxed);
  span[2].store_add(whole<T>(1), as::order::relaxed);
}

// The packed and vector instructions exist for global memory alone.
template <class T>
void outside_global_memory() {
  launch({1, 33}, [] SUITE_DEVICE(Thread self) {
    alignas(16) T local[6] = {};
    add_to_five(local);
    for (unsigned i = 0; i < 6; ++i) self.expect(local[i], whole<T>((i < 5) + (i == 2)));
#if SUITE_GPU
    __shared__ Bits storage[3];
    if (self.id < 3) storage[self.id] = 0;
    sync_block();
    T* shared = reinterpret_cast<T*>(storage);
    add_to_five(shared);
    sync_block();
    for (unsigned i = 0; i < 6; ++i) self.expect(shared[i], whole<T>(33 * ((i < 5) + (i == 2))));
#endif
  });
}

void members() {
  const Buffer<int> cells{0, 1, 2, 3, 4};
  launch({1, 1}, cells.data(), [] SUITE_DEVICE(Thread self, int* data) {
    const as::atomic_span<int> span(data, 5);
    const auto middle = span.subspan(1, 3);
    self.check(span.size() == 5 && span.data() == data);
    self.check(middle.size() == 3 && middle.data() == data + 1);
    self.expect(middle[0].fetch_max(9), 1);
    self.expect(middle[1] += 5, 7);
    self.expect(middle[2].exchange(8), 3);
    span[4] = span[3].load() + 2;
  });
  expect_all(cells.read(), {0, 9, 7, 8, 10});
}

const Scenario scenarios[] = {
    {"members of atomic_span", members},
    {"f16 adds stay within a span", elements_stay_within_bounds<Half>},
    {"bf16 adds stay within a span", elements_stay_within_bounds<Bfloat>},
    {"runs of f16 stay within a span", runs_stay_within_bounds<Half>},
    {"runs of bf16 stay within a span", runs_stay_within_bounds<Bfloat>},
    {"runs of floats stay within a span", runs_stay_within_bounds<float>},
    {"runs of doubles stay within a span", runs_stay_within_bounds<double>},
    {"runs of ints stay within a span", runs_stay_within_bounds<int>},
    {"a run of f16 keeps its order", runs_keep_their_order<Half>},
    {"a run of floats keeps its order", runs_keep_their_order<float>},
    {"an f16 neighbour keeps its value", a_neighbour_inside_keeps_its_value<Half>},
    {"a bf16 neighbour keeps its value", a_neighbour_inside_keeps_its_value<Bfloat>},
    {"a span of f16 outside global memory", outside_global_memory<Half>},
    {"a span of floats outside global memory", outside_global_memory<float>},
};
const Scenarios registered("span", scenarios);

}  // namespace
}  // namespace suite
