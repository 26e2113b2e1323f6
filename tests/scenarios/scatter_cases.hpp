// What the scenarios of scatter.hpp share: where to run, patterns of keys, and a serial reference.
#pragma once

#include <atomsmith/scatter.hpp>

#include "harness/random.hpp"
#include "scenario.hpp"

// The GPU's kernels take long to compile for each type, so at the quick depth only one scenario simulates
// them.
#if !SUITE_GPU && defined(ATOMSMITH_DETAIL_HOST) && (defined(SUITE_FULL) || defined(SUITE_ALWAYS_SIMULATE))
#define SUITE_SIMULATED_GPU
#include "simulated_gpu.hpp"
#endif

namespace suite {

using std::size_t;

/// The GPU if this platform has one, and otherwise `cpu`.
inline auto gpu_or([[maybe_unused]] as::on_cpu cpu) {
#if SUITE_GPU
  return as::on_gpu{default_stream()};
#else
  return cpu;
#endif
}

/// Calls `run(where, name)` for the GPU, or for one and for several threads of the CPU.
template <class Run>
void on_real_processors(Run run) {
  run(gpu_or({1}), std::string(SUITE_GPU ? "on the GPU" : "on 1 thread"));
  if (!SUITE_GPU) run(gpu_or({3}), std::string("on 3 threads"));
}

/// The same for each way in which this platform can run a scatter.
template <class Run>
void everywhere(Run run) {
  on_real_processors(run);
#ifdef SUITE_SIMULATED_GPU
  run(OnSimulatedGpu{}, std::string("on a simulated GPU"));
#endif
}

inline void require_time_for_a_long_run() {
#ifndef SUITE_FULL
  if (!platform().is_gpu) skip("it takes a CPU several seconds, so it is for the full depth");
#endif
  if (is_brief()) skip("it is too long for an instrumented run");
}

inline void expect_status(as::scatter_status status, as::scatter_error wanted = as::scatter_error::none,
                          const std::string& what = {}, Place place = Place::here()) {
  const as::scatter_error got = status.wait();
  check(got == wanted, what + ": " + status.message(), place);
}

enum class Keys { uniform, skewed, sorted, runs, cycle, strided };

struct Workload {
  Keys pattern;
  size_t size, count, width = 1;

  std::string name() const {
    return ", pattern " + std::to_string(int(pattern)) + ", " + std::to_string(count) + " rows of " +
           std::to_string(width) + " into " + std::to_string(size);
  }

  template <class Index>
  std::vector<Index> keys() const {
    Random random(size + count);
    std::vector<Index> all(count);
    for (size_t i = 0; i < count; ++i) {
      const size_t any = random.next() % size;
      switch (pattern) {
        case Keys::uniform: all[i] = Index(any); break;
        case Keys::skewed: all[i] = Index((any >> random.below(24)) * 7919 % size); break;
        case Keys::sorted: all[i] = Index(std::uint64_t{i} * size / count); break;
        case Keys::runs: all[i] = i % 5 == 0 ? Index(any) : all[i - 1]; break;
        case Keys::cycle: all[i] = Index(i % 12 * 101 % size); break;
        case Keys::strided: all[i] = Index(any - any % (i % 2 == 0 ? 4096 : 1)); break;
      }
    }
    return all;
  }
};

#ifdef SUITE_EMULATED
inline constexpr bool is_emulated = true;
#else
inline constexpr bool is_emulated = false;
#endif

/// Enough terms for every block of a large GPU, and for three threads or the emulator's few blocks.
inline size_t many() { return platform().is_gpu && !is_emulated ? 1'500'007 : 400'003; }

/// Between them these reach the table, the combiner, and a CPU's copies and parts.
inline std::vector<Workload> some_workloads() {
  return {{Keys::uniform, 7, many()},
          {Keys::uniform, 3001, many()},
          {Keys::skewed, 200'003, many()},
          {Keys::sorted, many() / 3, many()},
          {Keys::uniform, 1000, 100}};
}

/// Rows that have totals for each cell, and rows that are grouped, with long runs and short ones.
inline std::vector<Workload> some_rows() {
  return {{Keys::uniform, 50, many() / 20, 20},
          {Keys::skewed, 9001, many() / 64, 64},
          {Keys::uniform, many() / 16, many() / 37, 37},
          {Keys::runs, 50'000, many() / 3, 3},
          {Keys::uniform, 5, 1, 40}};
}

template <class T, class Make>
std::vector<T> drawn(size_t count, Make make) {
  Random random(count);
  std::vector<T> all;
  all.reserve(count);
  while (all.size() < count) all.push_back(make(random));
  return all;
}

/// Calls `visit(cell, term)` for each value, in order.
template <class Index, class Visit>
void serially(const std::vector<Index>& keys, size_t width, Visit visit) {
  for (size_t term = 0; term < keys.size() * width; ++term)
    visit(size_t(keys[term / width]) * width + term % width, term);
}

/// The input of a scatter into `size` rows, and its output before and after.
template <class T>
struct Sample {
  size_t size;
  std::vector<int> keys;
  std::vector<T> values, initial, wanted;
};

/// Calls `scatter(where, out, size, index, values, count)` everywhere.
template <class T, class Scatter>
void check_sample(const Sample<T>& sample, const std::string& what, Scatter scatter) {
  const Buffer<int> index(sample.keys);
  const Buffer<T> values(sample.values);
  everywhere([&](auto where, const std::string& place) {
    const Buffer<T> out(sample.initial);
    expect_status(scatter(where, out.data(), sample.size, index.data(), values.data(), sample.keys.size()));
    expect_all(out.read(), sample.wanted, place + what);
  });
}

template <class Op, class T>
void update_on_host(T& cell, const T& value) {
  if constexpr (sizeof(T) == 16 && !as::atomic<T>::is_always_lock_free) {
    static as::lock_table<1> locks;
    as::atomic_ref<T>(cell, locks).template store_op<Op>(value);
  } else {
    as::store_op<Op>(&cell, value, as::order::relaxed);
  }
}

/// `make(random)` gives values for which the order of the operations makes no difference. The arrays start
/// `offset` items into their buffers, and the cells around the output must stay as they are.
template <class Op, class T, class Index = int, bool InRows = false, class Make>
void compare_with_serial(const Workload& work, Make make, size_t offset = 1,
                         Same<void (*)(T&, const T&)> update = update_on_host<Op, T>) {
  std::vector<Index> keys = work.keys<Index>();
  const std::vector<T> values = drawn<T>(work.count * work.width + offset, make);
  const std::vector<T> initial = drawn<T>(work.size * work.width + offset + 8, make);
  std::vector<T> wanted = initial;
  serially(keys, work.width,
           [&](size_t cell, size_t term) { update(wanted[offset + cell], values[offset + term]); });
  keys.insert(keys.begin(), offset, Index{});
  const Buffer<Index> index(keys);
  const Buffer<T> input(values);
  everywhere([&](auto where, const std::string& place) {
    const Buffer<T> out(initial);
    const auto call = [&](auto... options) {
      return as::scatter_reduce<Op>(where, out.data() + offset, work.size, index.data() + offset,
                                    input.data() + offset, work.count, options...);
    };
    if constexpr (InRows) {
      expect_status(call(as::row_width{work.width}));
    } else {
      expect_status(call());
    }
    expect_all(out.read(), wanted, place + work.name());
  });
}

inline Bfloat narrowed(float value) {
  const auto bits = unsigned(bits_of(value));
  return {static_cast<unsigned short>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16)};
}

inline float widened(Bfloat value) { return from_bits<float>(unsigned{value.bits} << 16); }

template <class T>
T small_integer(Random& random) {
  return T(int(random.below(5)) - 2);
}

}  // namespace suite
