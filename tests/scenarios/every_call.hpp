// Every public call and class, in groups that a kernel can make on a pointer of any origin.
//
// A group is the cells that it works on, which start as zero bytes. `call` is what each thread does, and
// `verify` checks the cells after that many threads have.
#pragma once

#include <atomsmith/block_combiner.hpp>
#include <atomsmith/complex.hpp>
#include <atomsmith/exact_sum.hpp>
#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/intrinsics.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/span.hpp>
#include <cstdint>

#include "scenario.hpp"

#define RELAXED as::order::relaxed, as::scope::device

namespace suite {

struct OneAdd {
  static constexpr const char* name = "one add";
  int count;

  SUITE_DEVICE void call(unsigned /*size*/) { as::fetch_add(&count, 1); }
  void verify(unsigned threads) const { expect(count, int(threads)); }
};

struct Primitives {
  static constexpr const char* name = "the primitives";
  std::uint64_t swapped;
  unsigned stored, exchanged;
  std::uint8_t unused, byte;

  SUITE_DEVICE void call(unsigned /*size*/) {
    as::store(&stored, 7, RELAXED);
    as::wait(&stored, 0, RELAXED);
    as::exchange(&exchanged, as::load(&stored, RELAXED) + 1, RELAXED);
    std::uint64_t wide = 0;
    as::compare_exchange_strong(&swapped, wide, 9, RELAXED);
    std::uint8_t narrow = 0;
    as::compare_exchange_strong(&byte, narrow, 10, RELAXED);
  }
  void verify(unsigned /*threads*/) const {
    expect_all<std::uint64_t>({stored, exchanged, swapped, byte, unused}, {7, 8, 9, 10, 0});
  }
};

struct Instructions {
  static constexpr const char* name = "instructions and rewrites";
  std::uint64_t mask;
  float sum, peak;
  unsigned ported;
  std::uint8_t unused, flags;

  SUITE_DEVICE void call(unsigned /*size*/) {
    as::store_or(&mask, std::uint64_t(1) << 40, RELAXED);
    as::store_add(&sum, 0.5f, RELAXED, as::policy::contended);
    as::reduce_max(&peak, 3.0f);
    as::intrinsics::atomicAdd(&ported, 2);
    as::store_or(&flags, 0x40, RELAXED);
  }
  void verify(unsigned threads) const {
    expect_all<std::uint64_t>({mask, ported, flags, unused},
                              {std::uint64_t(1) << 40, 2ULL * threads, 0x40, 0});
    expect_all<float>({sum, peak}, {0.5f * float(threads), 3.0f});
  }
};

struct Loops {
  static constexpr const char* name = "retry loops";
  std::uint64_t saturated;
  unsigned updated;
  std::uint16_t unused, narrow;

  SUITE_DEVICE void call(unsigned size) {
    as::add_sat_fetch(&saturated, 3, RELAXED);
    as::fetch_update(&updated, [size](unsigned old) { return old + size; }, RELAXED);
    as::atomic_ref<std::uint16_t>(narrow).fetch_add(5, as::memory_order_relaxed);
  }
  void verify(unsigned threads) const {
    expect_all<std::uint64_t>({saturated, updated, narrow, unused},
                              {3ULL * threads, 7ULL * threads, 5ULL * threads, 0});
  }
};

/// The count comes out right only if each swap tells the truth, whatever the padding holds.
template <class Count>
struct Swaps {
  static constexpr bool is_wide = sizeof(Count) == 8;
  static constexpr const char* name = is_wide ? "swaps of 16 bytes with padding" : "swaps with padding";
  struct alignas(2 * sizeof(Count)) Padded {
    Count count;
    std::uint8_t tag;
  };
  Padded cell;

  SUITE_DEVICE void call(unsigned /*size*/) {
    if constexpr (!is_wide || has_wide_atomics) {
      Padded seen{}, next{};
      auto* const bytes = reinterpret_cast<unsigned char*>(&seen);
      do {
        for (unsigned i = sizeof(Count) + 1; i < sizeof(Padded); ++i) bytes[i] = 0xA5;
        next.count = Count(seen.count + 1);
      } while (!as::compare_exchange_strong(&cell, seen, next, RELAXED));
    }
  }
  void verify(unsigned threads) const {
    if (is_wide) require_wide_atomics();
    expect(cell.count, Count(threads));
  }
};

struct Nans {
  static constexpr const char* name = "a minimum and a maximum that meet a NaN";
  double least;
  float most;

  SUITE_DEVICE void call(unsigned size) {
    // These are the signs that an integer instruction leaves in place.
    as::store(&least, -__builtin_nan(""), RELAXED);
    as::fetch_min(&least, double(size), RELAXED);
    as::store(&most, __builtin_nanf(""), RELAXED);
    as::store_max(&most, float(size), RELAXED);
  }
  void verify(unsigned /*threads*/) const { expect_all<double>({least, most}, {7, 7}); }
};

struct Complexes {
  static constexpr const char* name = "complex numbers";
  /// The library knows a complex number by these members. Those of `std::complex` are host-only.
  struct Number {
    using value_type = float;
    float re, im;

    SUITE_HOST_DEVICE float real() const { return re; }
    SUITE_HOST_DEVICE float imag() const { return im; }
  };
  alignas(8) Number number;

  SUITE_DEVICE void call(unsigned /*size*/) {
    as::store_add(&number, Number{1, 2}, RELAXED);
    as::fetch_div(&number, Number{1, 0}, RELAXED);
  }
  void verify(unsigned threads) const {
    expect_all<float>({number.re, number.im}, {float(threads), 2.0f * float(threads)});
  }
};

struct Spans {
  static constexpr const char* name = "a span";
  float elements[9];

  SUITE_DEVICE void call(unsigned size) {
    const as::atomic_span<float, as::thread_scope_device, as::order::relaxed_t> span(elements + 1, 8);
    const float run[] = {1, 2, 3, 4, 5, 6, 7, 8};
    span.store_add(0, run, size);
    span[size] += 8;
  }
  void verify(unsigned threads) const {
    for (unsigned i = 0; i < 9; ++i) expect(elements[i], float(i * threads));
  }
};

struct Rows {
  static constexpr const char* name = "rows";
  as::fixed_sum<float, 20> sums[3];

  SUITE_DEVICE void call(unsigned size) {
    const float values[] = {1, 2};
    as::reduce_row<as::op::add>(sums, values);
    as::reduce_row<as::op::add>([this](int k) { return sums + 2 - k; }, values, as::only_if(size > 0));
    as::reduce_row<as::op::add>([this](int k) { return sums + 2 - k; }, values, as::key(sums),
                                as::only_if(false));
  }
  void verify(unsigned threads) const {
    const auto count = float(threads);
    expect_all<float>({sums[0].value(), sums[1].value(), sums[2].value()}, {count, 4 * count, count});
  }
};

struct Locks {
  static constexpr const char* name = "locked objects";
  struct Wide {
    unsigned words[5];
  };
  as::atomic<Wide, as::thread_scope_device> owned;
  Wide referred;
  as::lock_table<4> table;

  SUITE_DEVICE void call(unsigned /*size*/) {
    const auto step = [](Wide old) { return ++old.words[4], old; };
    owned.fetch_update(step, as::order::relaxed);
    as::atomic_ref<Wide>(referred, table).fetch_update(step, RELAXED);
  }
  void verify(unsigned threads) const {
    expect(owned.load().words[4], threads);
    expect(referred.words[4], threads);
  }
};

struct ExactSums {
  static constexpr const char* name = "an exact sum";
  as::exact_sum<double, as::thread_scope_device> sum, settled;
  double read;

  SUITE_DEVICE void call(unsigned /*size*/) {
    sum.add(0.25);
    as::store_add(&read, settled.value() + 1, RELAXED);
  }
  void verify(unsigned threads) const {
    expect(sum.value(), 0.25 * threads);
    expect(read, double(threads));
  }
};

struct Combiners {
  static constexpr const char* name = "a combiner's target";
  float sums[8];

  SUITE_DEVICE void call(unsigned size) {
    using Combiner = as::block_combiner<as::op::add, float, 16>;
    SUITE_SHARED(table, Combiner::storage);
    Combiner combiner(table, sums);
    combiner.update(size, 1);
    combiner.flush();
  }
  void verify(unsigned threads) const { expect(sums[7], float(threads)); }
};

}  // namespace suite
