// Faults that other atomics libraries have shipped, each reduced to a small case.
#include <cmath>
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

template <class T>
void floats_are_not_integers() {
  const Buffer<T> cells{-1, 1};
  launch({1, 512}, cells, [] SUITE_DEVICE(Thread self, T* cell) {
    as::fetch_max(cell, T(self.id));
    as::fetch_min(cell + 1, -T(self.id));
  });
  expect(cells[0], 511);
  expect(cells[1], -511);
}

template <class T>
void signed_zero() {
  const Buffer<T> cells{-0.0, 0.0, -0.0, 0.0};
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread, T* cell) {
    as::fetch_max(cell, 0.0);
    as::fetch_max(cell + 1, -0.0);
    as::fetch_min(cell + 2, 0.0);
    as::fetch_min(cell + 3, -0.0);
  });
  expect_all(cells.read(), {0.0, 0.0, -0.0, -0.0});
}

void nan_does_not_spin() {
  const Buffer<float> cells{NAN, NAN, NAN};
  launch({1, 64}, cells, NAN, [] SUITE_DEVICE(Thread, float* cell, float nan) {
    as::fetch_min(cell, 1.0f);
    as::fetch_min(cell + 1, nan);
    as::fetch_mul(cell + 2, 2.0f);
  });
  expect(cells[0], 1.0f);
  check(std::isnan(cells[1]), "the minimum of NaNs is NaN");
  check(std::isnan(cells[2]), "the product is NaN");
}

void nan_is_the_empty_value() {
  for (const float empty : {NAN, -NAN}) {
    for (const float offered : {NAN, -NAN}) {
      const Buffer<float> cells{empty, empty, empty, empty};
      launch({1, 32}, cells, offered, [] SUITE_DEVICE(Thread self, float* cell, float nan) {
        const float value = self.id % 2 == 0 ? float(self.id) : nan;
        as::fetch_max(cell, value);
        as::store_max(cell + 1, value, as::order::relaxed, as::policy::contended);
        as::store_min(cell + 2, -value, as::order::relaxed);
        as::fetch_fmaximum(cell + 3, value);
      });
      expect(cells[0], 30);
      expect(cells[1], 30);
      expect(cells[2], -30);
      check(std::isnan(cells[3]), "fmaximum keeps NaN");
    }
  }
}

void float_max_returns_the_old_value() {
  const Buffer<float> cells{1};
  launch({1, 1}, cells,
         [] SUITE_DEVICE(Thread self, float* cell) { self.expect(as::fetch_max(cell, 5), 1); });
  expect(cells[0], 5);
}

void bytes_of_a_word_stay_apart() {
  constexpr unsigned repeats = 1001;
  const Buffer<std::uint8_t> word(4);
  launch({1, 4}, word, [] SUITE_DEVICE(Thread self, std::uint8_t* bytes) {
    for (unsigned i = 0; i < repeats; ++i) as::fetch_add(bytes + self.id, std::uint8_t(200 + self.id));
  });
  for (unsigned i = 0; i < 4; ++i) expect(word[i], std::uint8_t(repeats * (200 + i)));
}

SUITE_DEVICE SUITE_NO_INLINE void add_one(as::atomic<int>& counter) { counter.fetch_add(1); }

void atomic_on_the_stack() {
  launch({1, 32}, [] SUITE_DEVICE(Thread self) {
    as::atomic<int> seen{0};
    seen.fetch_add(1);
    self.expect(seen.load(), 1);
    as::atomic<int> hidden{0};
    add_one(hidden);
    self.expect(hidden.load(), 1);
  });
}

struct Packet {
  unsigned char tag;
  alignas(4) unsigned char bytes[8];
};

// An address test on a pointer to a struct's bytes once crashed nvcc.
SUITE_DEVICE SUITE_NO_INLINE unsigned stamp(Packet* packet, unsigned at) {
  auto* word = reinterpret_cast<unsigned*>(&packet->bytes[at]);
  as::fetch_add(&packet->tag, 3);
  as::fetch_add(word, 4);
  return as::load(&packet->tag) + as::load(word);
}

void members_behind_an_unknown_pointer() {
  const Buffer<Packet> packets(1);
  launch({1, 1}, packets, [] SUITE_DEVICE(Thread self, Packet * packet) {
    Packet local{};
    self.expect(stamp(packet, 4 * self.total), 7);
    self.expect(stamp(&local, 4 * self.id), 7);
  });
}

SUITE_DEVICE SUITE_NO_INLINE void combine_on(int* sum, int* updated, double* product, int lane) {
  as::store_add(sum, lane, as::order::relaxed, as::policy::contended);
  as::fetch_update(updated, [lane](int old) { return old + lane; }, as::policy::contended);
  as::fetch_mul(product, lane, as::policy::contended);
}

// Every lane's local has the same address, but none of them is shared.
void combining_on_the_stack() {
  launch({1, 32}, [] SUITE_DEVICE(Thread self) {
    const int lane = int(self.id);
    int seen = 0, sum = 0, updated = 0;
    double product = 1;
    self.expect(as::fetch_add(&seen, lane, as::policy::contended), 0);
    combine_on(&sum, &updated, &product, lane);
    self.expect(seen, lane);
    self.expect(sum, lane);
    self.expect(updated, lane);
    self.expect(product, lane);
  });
}

void subnormals_are_kept() {
  const Buffer<float> cells{0, 0};
  launch({1, 1}, cells, 1e-40f, [] SUITE_DEVICE(Thread, float* cell, float tiny) {
    as::fetch_add(cell, tiny, as::policy::keep_subnormals);
    as::store_add(cell + 1, tiny, as::order::relaxed, as::space::global, as::policy::keep_subnormals);
  });
  if (platform().has_fast_math) skip("fast math flushes the subnormals of ordinary arithmetic");
  expect_all(cells.read(), {1e-40f, 1e-40f});
}

void combining_in_a_partial_warp() {
  const Buffer<unsigned> counts(2);
  const Buffer<float> sum(1);
  launch({3, 251}, counts, sum, [] SUITE_DEVICE(Thread self, unsigned* count, float* total) {
    if (self.id % 3 == 0) return;
    as::store_add(count, self.id, as::order::relaxed, as::policy::contended);
    as::fetch_add(count + 1, 1, as::policy::contended);
    as::store_add(total, float(self.id), as::order::relaxed, as::policy::contended);
  });
  unsigned wanted = 0;
  for (unsigned id = 0; id < 3 * 251; ++id) wanted += id % 3 == 0 ? 0 : id;
  expect(counts[0], wanted);
  expect(counts[1], 2 * 251);
  expect(sum[0], float(wanted));
}

// The compiler sees the addresses here, and may hoist or merge what the calls do.
void combining_in_uneven_loops() {
  const Buffer<unsigned> tickets(1), seen(4096);
  const Buffer<double> sum(1);
  launch({2, 100}, tickets, seen, sum,
         [] SUITE_DEVICE(Thread self, unsigned* ticket, unsigned* marks, double* total) {
           for (unsigned i = 0; i < self.id % 7; ++i) {
             if ((self.id + i) % 2 == 0) {
               as::store_add(marks + as::fetch_add(ticket, 1, as::order::relaxed, as::policy::contended), 1);
             } else {
               as::fetch_update(total, [](double old) { return old + 1; });
               as::store_add(marks + as::fetch_add(ticket, 1, as::policy::contended), 1);
             }
           }
         });
  unsigned calls = 0, updates = 0;
  for (unsigned id = 0; id < 200; ++id) {
    for (unsigned i = 0; i < id % 7; ++i, ++calls) updates += (id + i) % 2;
  }
  std::vector<unsigned> once(4096);
  std::fill_n(once.begin(), calls, 1);
  expect_all(seen.read(), once, "each ticket is taken once:");
  expect(sum[0], updates);
}

void promotion_does_not_overflow() {
  const Buffer<std::uint16_t> cells{65535, 0};
  launch({1, 1}, cells, std::uint16_t(65535),
         [] SUITE_DEVICE(Thread self, std::uint16_t* cell, std::uint16_t factor) {
           self.expect(as::mul_fetch(cell, factor), 1);
         });
  expect_all(cells.read(), {1, 0});
}

void minimum_with_its_index() {
  using Best = as::value_index<float, int>;
  const Buffer<float> values{-1, -7, -7, -3};
  const Buffer<Best> best{Best(INFINITY, -1), Best(-INFINITY, -1)};
  launch({1, 4}, best, values, [] SUITE_DEVICE(Thread self, Best * cell, const float* value) {
    as::store_min(cell, Best(value[self.id], int(self.id)));
    as::store_max(cell + 1, Best(-value[self.id], int(self.id)));
  });
  expect(best[0].value(), -7);
  expect(best[0].index(), 1);
  expect(best[1].value(), 7);
  expect(best[1].index(), 1);
}

// A spelling that missed its instruction would still give the right values.
template <class T>
constexpr bool adds_natively = as::is_native_v<as::op::add, T, as::target::sm_90, as::space::global_t>;
#ifndef ATOMSMITH_FORCE_FALLBACKS
static_assert(adds_natively<long> && adds_natively<long long> && adds_natively<std::size_t>);
static_assert(as::lowering_v<as::op::sub, double, as::target::sm_90, as::space::global_t> ==
              as::lowering::rewrite);
static_assert(as::is_native_v<as::op::add, float, as::target::gfx90a, as::space::device_memory_t>);
#endif
static_assert(as::lowering_v<as::op::add, float, as::target::gfx90a> == as::lowering::cas_loop);

const Scenario scenarios[] = {
    {"floats are not compared as integers", floats_are_not_integers<float>},
    {"doubles are not compared as integers", floats_are_not_integers<double>},
    {"float -0 is below +0", signed_zero<float>},
    {"double -0 is below +0", signed_zero<double>},
    {"a NaN does not spin a retry loop", nan_does_not_spin},
    {"NaN serves as the empty value", nan_is_the_empty_value},
    {"float max returns the old value", float_max_returns_the_old_value},
    {"the bytes of a word stay apart", bytes_of_a_word_stay_apart},
    {"an atomic works on the stack", atomic_on_the_stack},
    {"members behind an unknown pointer", members_behind_an_unknown_pointer},
    {"locals are not combined", combining_on_the_stack},
    {"keep_subnormals keeps them", subnormals_are_kept},
    {"combining works in a partial warp", combining_in_a_partial_warp},
    {"combining works in loops of uneven length", combining_in_uneven_loops},
    {"promotion does not overflow", promotion_does_not_overflow},
    {"ties go to the lower index", minimum_with_its_index},
};

}  // namespace
}  // namespace suite
