// atomic_span, whose wider instructions must stay inside it.
#include <atomsmith/span.hpp>
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

constexpr unsigned capacity = 48;

/// Guards that a stray add of either zero would change: -0, and NaNs with a payload.
template <class T>
std::vector<T> guards_of() {
  return {from_bits<T>(Bits(1) << (8 * sizeof(T) - 1)), from_bits<T>(~Bits(0)),
          from_bits<T>(~Bits(0) >> 1 ^ 2)};
}

/// Five threads call `add_two(thread, data, size)`, on spans of many sizes at every alignment.
template <class T, class Kernel>
void check_within_bounds(Kernel add_two) {
  for (const T& guard : guards_of<T>()) {
    for (unsigned start = 8; start < 8 + 16 / sizeof(T); ++start) {
      for (const unsigned size : {0u, 1u, 2u, 3u, 4u, 7u, 17u}) {
        std::vector<T> wanted(capacity, guard);
        std::fill_n(wanted.begin() + start, size, whole<T>(1));
        const Buffer<T> cells(wanted);
        launch({1, 5}, cells.data() + start, size, add_two);
        std::fill_n(wanted.begin() + start, size, whole<T>(1 + 5 * 2));
        expect_all(cells.read(), wanted, std::to_string(size) + " from " + std::to_string(start) + ":");
      }
    }
  }
}

template <class T, class... Options>
void add_by_element() {
  check_within_bounds<T>([] SUITE_DEVICE(Thread, T* first, unsigned count) {
    const as::atomic_span<T, as::thread_scope_device> span(first, count);
    for (unsigned i = 0; i < count; ++i) span[i].store_add(whole<T>(2), Options{}...);
  });
}

template <class T>
void runs_stay_within_bounds() {
  check_within_bounds<T>([] SUITE_DEVICE(Thread self, T* first, unsigned count) {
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
  add_by_element<T, as::order::relaxed_t>();
  add_by_element<T, as::order::relaxed_t, as::policy::contended_t>();
}

/// Every length from every alignment, each in a stretch of its own, with a different operand for each
/// element.
template <class T, class... Options>
void runs_keep_their_order() {
  constexpr unsigned starts = 8, runs = starts * 32;
  std::vector<T> values, wanted(std::size_t(runs) * capacity, whole<T>(0));
  for (unsigned i = 0; i < capacity; ++i) values.push_back(whole<T>(i + 1));
  for (unsigned run = 0; run < runs; ++run) {
    for (unsigned i = 0; i < run / starts; ++i)
      wanted[run * capacity + run % starts + i] = whole<T>(3 * (i + 1));
  }
  const Buffer<T> operands(values);
  for (const bool pinned : {false, true}) {
    const Buffer<T> cells(wanted.size(), pinned);
    launch({4, runs}, cells, operands, [] SUITE_DEVICE(Thread self, T* data, const T* operand) {
      const as::atomic_span<T, as::thread_scope_device> span(data, std::size_t(runs) * capacity);
      const unsigned run = self.id / 4, first = run * capacity + run % starts;
      span.store_add(first, operand, run / starts, Options{}...);
      if (self.id % 4 == 0) span.store_sub(first, operand, run / starts, Options{}...);
    });
    expect_all(cells.read(), wanted);
  }
}

template <class T>
constexpr unsigned infinity_of = std::is_same_v<T, Half> ? 0x7C00 : 0x7F80;

/// The bits of a 16-bit float, with all NaNs made alike.
template <class T>
unsigned without_payload(unsigned bits) {
  return (bits & 0x7FFF) > infinity_of<T> ? 0x7FFF : bits;
}

/// `min` or `max` from the order of the bits, which owes nothing to the library's formulas.
template <class Op, class T>
unsigned selected(unsigned old, unsigned operand) {
  old = without_payload<T>(old);
  operand = without_payload<T>(operand);
  if (old == 0x7FFF || operand == 0x7FFF) return old == 0x7FFF ? operand : old;
  const auto rank = [](unsigned bits) { return bits >= 0x8000 ? 0xFFFF - bits : bits + 0x8000; };
  return (rank(operand) < rank(old)) == std::is_same_v<Op, as::op::min> ? operand : old;
}

/// Every value meets each edge value, as the old one and as the operand, in runs of each vector's width. Then
/// every other element is updated by itself, and its neighbour must stay as it is.
template <class Op, class T>
void selections_of_every_value() {
  constexpr unsigned threads = 32, infinity = infinity_of<T>;
  // Only GPUs have instructions for this, so a sample of the values is enough elsewhere.
  const unsigned count = SUITE_GPU && !is_brief() ? 1 << 16 : 1 << 10, stride = count == 1 << 16 ? 1 : 65;
  std::vector<T> olds, operands;
  for (const unsigned magnitude : {0u, 1u, 0x3C00u, infinity, infinity + 1, 0x7FFFu}) {
    for (const unsigned edge : {magnitude, magnitude | 0x8000}) {
      for (unsigned i = 0; i < 2 * count; ++i) {
        // Negative edges swap each pair, so that every old value is also updated by itself.
        olds.push_back(from_bits<T>(i < count ? (i ^ edge >> 15) * stride % 0x10000 : edge));
        operands.push_back(from_bits<T>(i < count ? edge : (i - count) * stride % 0x10000));
      }
    }
  }
  const Buffer<T> values(operands);
  for (const unsigned width : {1u, 2u, 4u, 8u}) {
    const Buffer<T> cells(olds);
    launch({count / 1024, threads}, cells, values, olds.size(), width,
           [] SUITE_DEVICE(Thread self, T* data, const T* operand, std::size_t size, unsigned run) {
             const as::atomic_span<T, as::thread_scope_device, as::order::relaxed_t> span(data, size);
             const std::size_t share = size / self.total, end = (self.id + 1) * share;
             for (std::size_t i = self.id * share; i < end; i += run == 1 ? 2 : run) {
               if (run == 1) {
                 const std::size_t alone = i + i / 1024 % 2;
                 span[alone].template store_op<Op>(operand[alone]);
               } else {
                 span.template store_op<Op>(i, operand + i, run);
               }
             }
           });
    std::vector<T> got = cells.read(), wanted;
    for (std::size_t i = 0; i < got.size(); ++i) {
      const auto old = unsigned(bits_of(olds[i]));
      const bool updated = width > 1 || i % 2 == i / 1024 % 2;
      wanted.push_back(from_bits<T>(selected<Op, T>(old, updated ? unsigned(bits_of(operands[i])) : old)));
      got[i] = from_bits<T>(without_payload<T>(unsigned(bits_of(got[i]))));
    }
    expect_all(got, wanted, "runs of " + std::to_string(width) + ":");
  }
}

// Each thread sees the maximum of those before it, so no two that raise it can see the same.
template <class T>
void a_maximum_returns_the_old_value() {
  constexpr unsigned threads = 100;
  const Buffer<T> cells(4), olds(threads);
  launch({1, threads}, cells, olds, [] SUITE_DEVICE(Thread self, T* data, T* old) {
    const as::atomic_span<T, as::thread_scope_device> span(data, 4);
    old[self.id] = span[1].fetch_max(whole<T>(self.id + 1), as::order::acq_rel);
    span[2].store_max(whole<T>(self.id + 1), as::order::relaxed, as::policy::contended);
  });
  expect_all(cells.read(), {whole<T>(0), whole<T>(threads), whole<T>(threads), whole<T>(0)});
  const std::vector<T> seen = olds.read();
  Bits highest = 0;
  for (unsigned id = 0; id < threads; ++id) {
    if (bits_of(seen[id]) >= bits_of(whole<T>(id + 1))) continue;
    expect(bits_of(seen[id]), highest, "thread " + std::to_string(id));
    highest = bits_of(whole<T>(id + 1));
  }
  expect(highest, bits_of(whole<T>(threads)));
}

// Only a NaN's payload may change in the other half of a packed add.
template <class T>
void a_neighbour_inside_keeps_its_value() {
  for (const unsigned bits : {0x8000u, 0x0000u, 0x0001u, 0x8001u, 0x7BFFu}) {
    const T other = from_bits<T>(bits);
    const Buffer<T> cells{whole<T>(0), other, other, whole<T>(0)};
    launch({1, 40}, cells, [] SUITE_DEVICE(Thread self, T* data) {
      const as::atomic_span<T, as::thread_scope_device> span(data, 4);
      span[self.id % 2 * 3].store_add(whole<T>(3), as::order::relaxed);
      span[self.id % 2 * 3].store_sub(whole<T>(1), as::order::relaxed);
    });
    expect_all(cells.read(), {whole<T>(40), other, other, whole<T>(40)});
  }
}

/// Long enough for every width of vector, and for an element by itself at its end.
constexpr unsigned long_run = 15;

template <class T>
SUITE_DEVICE void add_long_run(T* data) {
  const as::atomic_span<T> span(data, long_run);
  T values[long_run];
  for (T& value : values) value = whole<T>(1);
  span.store_add(0, values, long_run, as::order::relaxed);
  span[2].store_add(whole<T>(1), as::order::relaxed);
  span.store_max(0, values, long_run, as::order::relaxed);
}

// The packed and vector instructions exist for global memory alone.
template <class T>
void outside_global_memory() {
  launch({1, 33}, [] SUITE_DEVICE(Thread self) {
    alignas(16) T local[long_run + 1] = {};
    add_long_run(local);
    for (unsigned i = 0; i <= long_run; ++i) self.expect(local[i], whole<T>((i < long_run) + (i == 2)));
#if SUITE_GPU
    SUITE_SHARED(storage, Bits[4]);
    if (self.id < 4) storage[self.id] = 0;
    sync_block();
    T* shared = reinterpret_cast<T*>(storage);
    add_long_run(shared);
    sync_block();
    for (unsigned i = 0; i <= long_run; ++i)
      self.expect(shared[i], whole<T>(33 * ((i < long_run) + (i == 2))));
#endif
  });
}

void members() {
  const Buffer<int> cells{0, 1, 2, 3, 4};
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, int* data) {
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

/// As `std::span`.
struct Span {
  using element_type = int;

  int* first;
  unsigned length;

  SUITE_HOST_DEVICE int* data() const { return first; }
  SUITE_HOST_DEVICE int* begin() const { return first; }
  SUITE_HOST_DEVICE unsigned size() const { return length; }
  SUITE_HOST_DEVICE int& operator[](std::size_t index) const { return first[index]; }
};

static_assert(std::is_convertible_v<Span, as::atomic_span<const int>>);
static_assert(!std::is_constructible_v<as::atomic_span<unsigned>, Span>);
static_assert(!std::is_constructible_v<as::atomic_span<int>, const std::vector<int>&>);
static_assert(!std::is_constructible_v<as::atomic_span<int>, std::vector<int>>, "it would dangle");

void from_a_span_or_a_container() {
  const Buffer<int> cells{0, 1, 2};
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, int* data) {
    const as::atomic_span<int, as::thread_scope_device> span(Span{data + 1, 2});
    self.check(span.size() == 2);
    span[1] += 5;
  });
  std::vector<int> items = cells.read();
  const as::atomic_span all(items);
  all[all.size() - 3] += 4;
  expect_all(items, {4, 1, 7});
}

const Scenario scenarios[] = {
    {"members of atomic_span", members},
    {"an atomic_span of a span or a container", from_a_span_or_a_container},
    {"f16 adds stay within a span", elements_stay_within_bounds<Half>},
    {"bf16 adds stay within a span", elements_stay_within_bounds<Bfloat>},
    {"runs of f16 stay within a span", runs_stay_within_bounds<Half>},
    {"runs of bf16 stay within a span", runs_stay_within_bounds<Bfloat>},
    {"runs of floats stay within a span", runs_stay_within_bounds<float>},
    {"runs of doubles stay within a span", runs_stay_within_bounds<double>},
    {"runs of ints stay within a span", runs_stay_within_bounds<int>},
    {"a run of f16 keeps its order", runs_keep_their_order<Half>},
    {"a run of bf16 keeps its order",
     runs_keep_their_order<Bfloat, as::order::relaxed_t, as::policy::contended_t>},
    {"f16 min of every value", selections_of_every_value<as::op::min, Half>},
    {"f16 max of every value", selections_of_every_value<as::op::max, Half>},
    {"bf16 min of every value", selections_of_every_value<as::op::min, Bfloat>},
    {"bf16 max of every value", selections_of_every_value<as::op::max, Bfloat>},
    {"an f16 maximum returns the old value", a_maximum_returns_the_old_value<Half>},
    {"a run of floats keeps its order", runs_keep_their_order<float>},
    {"an f16 neighbour keeps its value", a_neighbour_inside_keeps_its_value<Half>},
    {"a bf16 neighbour keeps its value", a_neighbour_inside_keeps_its_value<Bfloat>},
    {"a span of f16 outside global memory", outside_global_memory<Half>},
    {"a span of floats outside global memory", outside_global_memory<float>},
};

}  // namespace
}  // namespace suite
