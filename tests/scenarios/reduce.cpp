// reduce_* and policy::contended, which pick a method from how the lanes' addresses lie.
#include <atomsmith/complex.hpp>
#include <atomsmith/span.hpp>
#include <cstdint>
#include <numeric>

#include "scenario.hpp"

namespace suite {
namespace {

constexpr unsigned threads = 1024, cell_count = 64, skipped = ~0U;

/// Each thread's cell. Runs of equal keys go round `cells` cells that lie `stride` apart.
std::vector<unsigned> keys_in_runs(unsigned length, unsigned cells, unsigned stride, bool with_gaps) {
  std::vector<unsigned> keys(threads);
  for (unsigned i = 0; i < threads; ++i) {
    keys[i] = with_gaps && i * 7 % 11 < 4 ? skipped : (i + 5) / length % cells * stride % cell_count;
  }
  return keys;
}

template <class Check>
void for_each_pattern(Check check_pattern) {
  for (const unsigned length : {1U, 3U, 9U, 40U}) {
    for (const unsigned cells : {1U, 2U, cell_count}) {
      for (const bool with_gaps : {false, true}) {
        check_pattern(keys_in_runs(length, cells, with_gaps == (length == 3) ? 1 : 37, with_gaps));
      }
    }
  }
}

/// Of both signs, and small enough for a float to sum exactly.
template <class T>
SUITE_HOST_DEVICE T operand_of(unsigned thread) {
  return T(int(thread * 37 % 101) - 60);
}

template <class Op, class T>
void check_reduction(T start, Same<T (*)(T, T)> apply) {
  for_each_pattern([&](const std::vector<unsigned>& keys) {
    std::vector<T> wanted(cell_count, start);
    const Buffer<T> cells(wanted);
    const Buffer<unsigned> key_buffer(keys);
    launch({2, threads / 2}, cells, key_buffer, [] SUITE_DEVICE(Thread t, T* out, unsigned* key) {
      if (key[t.id] != skipped) as::reduce_op<Op>(out + key[t.id], operand_of<T>(t.id));
    });
    for (unsigned i = 0; i < threads; ++i) {
      if (keys[i] != skipped) wanted[keys[i]] = apply(wanted[keys[i]], operand_of<T>(i));
    }
    expect_all(cells.read(), wanted);
  });
}

template <class T>
void sums() {
  check_reduction<as::op::add>(T(0), [](T a, T b) { return T(a + b); });
}

/// Its parts are reduced one by one, so it needs no atomics of 16 bytes.
struct alignas(16) Complex {
  using value_type = double;
  double re, im;

  Complex() = default;
  SUITE_HOST_DEVICE explicit Complex(int seed) : re(seed), im(3 * seed) {}
  SUITE_HOST_DEVICE double real() const { return re; }
  SUITE_HOST_DEVICE double imag() const { return im; }

  friend Complex operator+(Complex a, Complex b) { return a.re += b.real(), a.im += b.imag(), a; }
};

template <class T>
void maxima() {
  check_reduction<as::op::max>(T(-100), [](T a, T b) { return std::max(a, b); });
}

void tickets_are_a_serial_order() {
  for_each_pattern([](const std::vector<unsigned>& keys) {
    const Buffer<unsigned> counters(cell_count), key_buffer(keys), tickets(threads);
    launch({2, threads / 2}, counters, key_buffer, tickets,
           [] SUITE_DEVICE(Thread t, unsigned* counter, unsigned* key, unsigned* ticket) {
             if (key[t.id] == skipped) return;
             ticket[t.id] = as::fetch_add(counter + key[t.id], 1, as::order::relaxed, as::policy::contended);
           });
    std::vector<unsigned> taken[cell_count];
    const std::vector<unsigned> got = tickets.read();
    for (unsigned i = 0; i < threads; ++i) {
      if (keys[i] != skipped) taken[keys[i]].push_back(got[i]);
    }
    bool is_serial = true;
    for (std::vector<unsigned>& some : taken) {
      std::vector<unsigned> wanted(some.size());
      std::iota(wanted.begin(), wanted.end(), 0U);
      std::sort(some.begin(), some.end());
      is_serial &= some == wanted;
    }
    check(is_serial, "each cell gives out 0, 1, 2 and so on");
  });
}

template <class T, class Form>
using Reference = as::atomic_ref<T, as::thread_scope_device, Form>;

static_assert(std::is_void_v<decltype(std::declval<Reference<float, as::form::reduce_t>>() += 1)>);
static_assert(std::is_void_v<decltype(std::declval<Reference<int, as::form::store_t>>()++)>);
static_assert(std::is_same_v<decltype(std::declval<Reference<int, as::form::fetch_t>>() += 1), int>);
#ifndef ATOMSMITH_FORCE_FALLBACKS
static_assert(as::is_native_v<as::op::bit_or, int, as::target::gfx942, as::form::reduce_t> &&
                  !as::is_native_v<as::op::bit_or, int, as::target::gfx942, as::form::store_t>,
              "reduce_* is at device scope, where gfx942 has the instruction");
#endif

void operators_take_the_default_form() {
  using Counter = as::atomic<int, as::thread_scope_device, as::form::reduce_t>;
  const Buffer<float> sums(3);
  const Buffer<Counter> counter(1);
  launch({2, 64}, sums, counter, [] SUITE_DEVICE(Thread t, float* sum, Counter* count) {
    Reference<float, as::form::reduce_t>{sum[0]} += 2;
    Reference<float, as::form::store_t>{sum[1]} -= 1;
    as::atomic_span<float, as::thread_scope_device, as::form::reduce_t>(sum, 3)[2] += 0.5F;
    ++*count;
    *count += 3;
    (*count)--;
    t.check(count->fetch_add(0) > 0);
  });
  expect_all(sums.read(), {256, -128, 64});
  launch({1, 1}, counter, [] SUITE_DEVICE(Thread t, Counter * count) { t.expect(count->load(), 384); });
}

/// What the first rounds leave in a cache must not make a later one skip its write.
void a_reset_is_seen() {
  const Buffer<float> peaks(threads);
  launch({4, threads / 4}, peaks, [] SUITE_DEVICE(Thread t, float* peak) {
    for (int round = 9; round > 0; --round) {
      as::store(peak + t.id, 0, as::order::relaxed, as::scope::device);
      as::reduce_max(peak + t.id, float(round));
      as::reduce_max(peak + t.id, 1);
      t.expect(as::load(peak + t.id, as::order::relaxed, as::scope::device), float(round));
    }
  });
}

const Scenario scenarios[] = {
    {"reduce_add of floats, in each pattern", sums<float>},
    {"reduce_add of complex numbers, in each pattern", sums<Complex>},
    {"reduce_add of ints, in each pattern", sums<int>},
    {"reduce_add of shorts, in each pattern", sums<std::int16_t>},
    {"reduce_max of floats, in each pattern", maxima<float>},
    {"reduce_max of doubles, in each pattern", maxima<double>},
    {"reduce_max of ints, in each pattern", maxima<int>},
    {"contended tickets, in each pattern", tickets_are_a_serial_order},
    {"operators take the default form", operators_take_the_default_form},
    {"reduce_max sees a reset", a_reset_is_seen},
};

}  // namespace
}  // namespace suite
