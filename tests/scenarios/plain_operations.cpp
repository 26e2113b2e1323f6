// Function objects as operations, with the bundled headers, at every level.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/scatter.hpp>

#define SUITE_ALWAYS_SIMULATE
#define SUITE_LIBRARY atomsmith
#include "every_level.hpp"
#include "scatter_cases.hpp"

namespace suite {
namespace {

struct Gcd {
  static constexpr bool associative = true, commutative = true, idempotent = true;

  static SUITE_HOST_DEVICE unsigned identity() { return 0; }
  SUITE_HOST_DEVICE unsigned operator()(unsigned a, unsigned b) const {
    while (b != 0) {
      const unsigned rest = a % b;
      a = b;
      b = rest;
    }
    return a;
  }
};

/// For any type, and with no identity.
struct Plus {
  static constexpr bool associative = true, commutative = true;

  template <class T>
  SUITE_HOST_DEVICE auto operator()(const T& a, const T& b) const {
    return a + b;
  }
};

/// It declares no law, and folding its operands would give another result.
struct Minus {
  SUITE_HOST_DEVICE int operator()(int old, int operand) const { return old - operand; }
};

struct alignas(8) Padded {
  unsigned total;
  unsigned char count;

  friend SUITE_HOST_DEVICE Padded operator+(Padded a, Padded b) {
    return {a.total + b.total, static_cast<unsigned char>(a.count + b.count)};
  }
  friend bool operator==(Padded a, Padded b) { return a.total == b.total && a.count == b.count; }
};

struct Wide {
  double parts[3];

  friend SUITE_HOST_DEVICE Wide operator+(Wide a, Wide b) {
    return {{a.parts[0] + b.parts[0], a.parts[1] + b.parts[1], a.parts[2] + b.parts[2]}};
  }
  friend bool operator==(Wide a, Wide b) { return std::equal(a.parts, a.parts + 3, b.parts); }
};

/// The map `x -> scale * x + shift`. Composing these is associative, and not commutative.
struct alignas(8) Affine {
  unsigned scale, shift;
};

struct Compose {
  static constexpr bool associative = true;

  SUITE_HOST_DEVICE Affine operator()(Affine first, Affine then) const {
    return {then.scale * first.scale, then.scale * first.shift + then.shift};
  }
};

template <class Operation, class Value>
struct Case {
  using Op = Operation;
  using T = Value;
  static constexpr bool needs_lock = sizeof(T) > 16;

  static T start() { return {}; }
  static T expected(T old, T operand) { return static_cast<T>(Op{}(old, operand)); }
  static bool same(const T& a, const T& b) { return a == b; }
};

struct Divisors : Case<Gcd, unsigned> {
  static SUITE_HOST_DEVICE T operand(unsigned step) { return 6U << Random(step + 7).below(20); }
};

/// Their sums pass through all ones, which marks an empty slot where there is no identity.
struct Bytes : Case<Plus, unsigned char> {
  static SUITE_HOST_DEVICE T operand(unsigned step) { return static_cast<T>(step); }
};

struct PaddedSums : Case<Plus, Padded> {
  static SUITE_HOST_DEVICE T operand(unsigned step) { return {step, 1}; }
};

struct WideSums : Case<Plus, Wide> {
  static SUITE_HOST_DEVICE T operand(unsigned step) { return {{1, double(step), -0.5 * step}}; }
};

struct Differences : Case<Minus, int> {
  static SUITE_HOST_DEVICE T operand(unsigned step) { return int(step); }
};

static_assert(as::is_supported_v<Gcd, unsigned> && !as::is_supported_v<Gcd, Wide>);
static_assert(as::lowering_v<Plus, float, as::target::sm_90> == as::lowering::cas_loop);
static_assert(as::lowering_v<Plus, Wide, as::target::sm_90, as::form::reduce_t> == as::lowering::locked);

void every_form_serves() {
  const Buffer<unsigned> cells{360, 360};
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread thread, unsigned* cell) {
    thread.expect(as::fetch_op<Gcd>(cell, 240), 360U);
    thread.expect(as::op_fetch<Gcd>(cell, 100, as::order::acq_rel, as::scope::block), 20U);
    as::store_op<Gcd>(cell, 50);
    thread.expect(as::atomic_ref(cell[0]).fetch_op<Gcd>(35), 10U);
    const unsigned run[] = {15, 27};
    as::atomic_span<unsigned>(cell, 2).store_op<Gcd>(0, run, 2);
    as::atomic<Wide> wide{Wide{{1, 2, 3}}};
    thread.expect(wide.op_fetch<Plus>({{10, 20, 30}}).parts[2], 33.0);
  });
  expect_all(cells.read(), {5U, 9U});
}

/// Lanes fold such operands, and must keep each in its place.
void a_fetch_that_does_not_commute_has_a_serial_history() {
  constexpr unsigned total = 2 * 80;
  const Buffer<Affine> cell{{1, 0}}, olds(total);
  launch({2, 80}, cell, olds, [] SUITE_DEVICE(Thread thread, Affine * map, Affine * seen) {
    seen[thread.id] = as::fetch_op<Compose>(map, {3, thread.id}, as::order::relaxed, as::policy::contended);
  });
  const std::vector<Affine> seen = olds.read();
  Affine value{1, 0};
  for (unsigned turn = 0; turn < total; ++turn) {
    const auto next =
        std::find_if(seen.begin(), seen.end(), [&](Affine old) { return bits_of(old) == bits_of(value); });
    if (next == seen.end()) return check(false, "no thread saw the value of turn " + std::to_string(turn));
    value = Compose{}(value, {3, unsigned(next - seen.begin())});
  }
  expect(cell[0], value);
}

#ifdef SUITE_SIMULATED_GPU
void a_gpus_scatter_brings_its_own_locks() {
  for (const unsigned keys : {40U, 100000U}) levels::check_scatter<WideSums>(OnSimulatedGpu{}, keys);
}
#endif

const Scenario scenarios[] = {
    {"a function object with an identity serves at every level", levels::check_every_level<Divisors>},
    {"a function object on bytes serves at every level", levels::check_every_level<Bytes>},
    {"a function object on a padded struct serves at every level", levels::check_every_level<PaddedSums>},
    {"a function object on 24 bytes takes its locks at every level", levels::check_every_level<WideSums>},
#ifdef SUITE_SIMULATED_GPU
    {"the scatter of a simulated GPU brings its own locks", a_gpus_scatter_brings_its_own_locks},
#endif
    {"a function object with no laws is never folded", levels::check_values_and_rows<Differences>},
    {"a function object serves in every form", every_form_serves},
    {"a fetch that does not commute has a serial history",
     a_fetch_that_does_not_commute_has_a_serial_history},
};

}  // namespace
}  // namespace suite
