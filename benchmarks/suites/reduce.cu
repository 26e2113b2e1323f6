// `reduce_*`, which takes no tags, over patterns that it was not told about.
#include <vector>

#include "harness/updates.cuh"

namespace bench {
namespace {

/// What desul does: a plain cached read, no write if nothing would change, and otherwise compare-and-swap.
template <class R>
struct ReadAndSwap {
  template <class T>
  __device__ static void apply(T* cell, T operand) {
    using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    Bits* const word = reinterpret_cast<Bits*>(cell);
    Bits seen = *word;
    for (Bits assumed = ~seen; assumed != seen;) {
      const T next = R::apply(reinterpret_cast<const T&>(seen), operand);
      if (R::idempotent && next == reinterpret_cast<const T&>(seen)) return;
      assumed = seen;
      seen = atomicCAS(word, assumed, reinterpret_cast<const Bits&>(next));
    }
  }
};

std::vector<Pattern> sweep() {
  std::vector<Pattern> patterns{one_address(), one_per_thread()};
  for (const unsigned addresses : {32U, kilo, 32 * kilo, mega, 16 * mega}) {
    for (const unsigned length : {1U, 3U, 10U, 1000U}) patterns.push_back(random_runs(length, addresses));
  }
  for (const unsigned length : {2U, 3U, 5U, 8U, 12U, 24U, 100U, 1000U})
    patterns.push_back(sorted_runs(length, 13));
  return patterns;
}

template <class R, class Op, class Baseline>
void against(const std::string& title, const char* baseline, double target) {
  using T = typename R::Value;
  const Entry ours{"atomsmith", in_global<Reduce<Op>, T>};
  for (const Pattern& pattern : sweep()) {
    compare<R>(title, pattern, {ours, {baseline, in_global<Baseline, T>, target}});
  }
  for (const unsigned addresses : {4U, 12U}) {
    compare<R>(title, cycle_of(addresses), {ours, {baseline, in_global<Baseline, T>}});
  }
  for (const Pattern& pattern : {one_per_thread(), random_among(mega), sorted_runs(3, 13),
                                 sorted_runs(12, 13), sorted_runs(100, 13)}) {
    compare<R>(title + " under a branch", pattern,
               {{"atomsmith", under_branch<Reduce<Op>, T>}, {baseline, under_branch<Baseline, T>, target}});
  }
}

void multiply(const Pattern& pattern, double target) {
  compare<WrappingMul>("u64 reduce_mul", pattern,
                       {{"atomsmith", in_global<Reduce<op::mul>, u64>},
                        {"read and swap", in_global<ReadAndSwap<WrappingMul>, u64>, target}});
}

}  // namespace

void run_suite() {
  against<Add<float>, op::add, AtomicAdd>("f32 reduce_add", "atomicAdd", 0.93);
  against<Max<float>, op::max, ReadAndSwap<Max<float>>>("f32 reduce_max", "read and swap", 0.97);
  for (const unsigned addresses : {256U, 32 * kilo}) {
    compare<RisingMax>("f32 reduce_max, rising values", random_among(addresses, 4 * mega),
                       {{"atomsmith", in_global<Reduce<op::max>, float>},
                        {"read and swap", in_global<ReadAndSwap<RisingMax>, float>, 0.97}});
  }

  for (const Pattern& pattern : {one_address(), one_per_thread(), random_among(mega), sorted_runs(3, 13),
                                 sorted_runs(12, 13), sorted_runs(100, 13)}) {
    compare<Add<u32>>(
        "u32 reduce_add", pattern,
        {{"atomsmith", in_global<Reduce<op::add>, u32>}, {"atomicAdd", in_global<AtomicAdd, u32>, 0.93}});
  }
  compare<Add<float>>(
      "f32 reduce_add", sorted_runs(64, 0),
      {{"atomsmith", in_global<Reduce<op::add>, float>}, {"atomicAdd", in_global<AtomicAdd, float>, 6.5}});
  compare<Add<u32>>(
      "u32 reduce_add", in_shared_memory(random_among(table_cells)),
      {{"atomsmith", in_shared<Reduce<op::add>, u32>}, {"atomicAdd", in_shared<AtomicAdd, u32>, 0.93}});

  multiply(random_among(256, 256 * kilo), 0.97);
  for (const unsigned addresses : {16 * kilo, 64 * kilo, 128 * kilo, 256 * kilo, 512 * kilo}) {
    multiply(random_among(addresses, 4 * mega), no_target);
  }
  multiply(random_among(mega), 0.97);
}

}  // namespace bench
