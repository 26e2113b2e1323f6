// Buffers, launches and assertions that read the same on every platform.
#pragma once

#include <algorithm>
#include <cstdio>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "harness/buffer.hpp"
#include "harness/library.hpp"
#include "harness/platform.hpp"
#include "harness/report.hpp"
#include "launch.hpp"

namespace suite {

/// Whether this compiler pass has 16-byte atomics.
inline constexpr bool has_wide_atomics =
    as::lowering_v<as::op::compare_exchange, Bits, as::target::current> != as::lowering::unavailable;

using Half = as::detail::raw<as::detail::types::f16>;
using Bfloat = as::detail::raw<as::detail::types::bf16>;

/// A small whole number, as an arithmetic type or as one of those two.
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

inline void check_bits(Bits got, Bits wanted, const std::string& what, Place place) {
  using Word = unsigned long long;
  char text[96];
  std::snprintf(text, sizeof text, "got 0x%llx'%016llx, wanted 0x%llx'%016llx", Word(got >> 64), Word(got),
                Word(wanted >> 64), Word(wanted));
  check(got == wanted, what.empty() ? text : what + ": " + text, place);
}

/// Compares bits, so that the sign of a zero counts.
template <class T>
void expect(const T& got, const Same<T>& wanted, const std::string& what = {}, Place place = Place::here()) {
  check_bits(bits_of(got), bits_of(wanted), what, place);
}

/// Reports the first element that differs.
template <class T>
void expect_all(const std::vector<T>& got, const std::vector<T>& wanted, const std::string& what = {},
                Place place = Place::here()) {
  std::size_t i = 0;
  while (i + 1 < wanted.size() && bits_of(got.at(i)) == bits_of(wanted[i])) ++i;
  expect(got.at(i), wanted[i], what + " element " + std::to_string(i), place);
}

/// One thread's assertions. Each thread has its own, so keeping it takes no atomics.
struct Log {
  static constexpr unsigned kept = 4;

  struct Failure {
    Bits got, wanted;
    int line;
  };

  unsigned assertions, failed;
  Failure failures[kept];

  SUITE_DEVICE SUITE_NO_INLINE void record(Bits got, Bits wanted, int line) {
    ++assertions;
    if (got != wanted && failed < kept) failures[failed++] = {got, wanted, line};
  }
};

/// What a launched function knows of itself.
struct Thread {
  /// Among all the threads of the launch.
  unsigned id;
  unsigned total;
  Log* log;

  template <class T>
  SUITE_DEVICE void expect(const T& got, const Same<T>& wanted, int line = __builtin_LINE()) const {
    log->record(bits_of(got), bits_of(wanted), line);
  }

  SUITE_DEVICE void check(bool holds, int line = __builtin_LINE()) const { log->record(holds, true, line); }
};

struct Grid {
  unsigned blocks, threads;
  Place place;

  Grid(unsigned blocks, unsigned threads, Place place = Place::here())
      : blocks(blocks), threads(threads), place(place) {}
};

inline void report(const std::vector<Log>& logs, Place launch) {
  for (std::size_t id = 0; id < logs.size(); ++id) {
    for (unsigned i = 0; i < logs[id].failed; ++i) {
      const Log::Failure& failure = logs[id].failures[i];
      check_bits(failure.got, failure.wanted, "thread " + std::to_string(id), {launch.file, failure.line});
    }
    if (logs[id].failed > 0) return;
  }
  std::uint64_t assertions = 0;
  for (const Log& log : logs) assertions += log.assertions;
  if (assertions > 0) check(true, std::to_string(assertions) + " assertions in threads", launch);
}

struct LoggedThread {
  template <class Function, class... Arguments>
  static SUITE_DEVICE void run(unsigned id, unsigned total, Log* logs, Function& function,
                               Arguments&... arguments) {
    function(Thread{id, total, logs + id}, arguments...);
  }
};

template <class Function, class... Arguments>
void run_in_threads(Grid grid, Function function, const Arguments&... arguments) {
  const Buffer<Log> logs(std::size_t(grid.blocks) * grid.threads);
  run_grid<LoggedThread>(grid.blocks, grid.threads, logs.data(), function, arguments...);
  finish();
  report(logs.read(), grid.place);
}

template <class T>
T as_argument(const T& item) {
  return item;
}

template <class T>
T* as_argument(const Buffer<T>& buffer) {
  return buffer.data();
}

template <class Items, std::size_t... I>
void run_last_item(Grid grid, const Items& items, std::index_sequence<I...>) {
  run_in_threads(grid, std::get<sizeof...(I)>(items), as_argument(std::get<I>(items))...);
}

/// `launch(grid, arguments..., function)` runs `function(thread, arguments...)` in every thread, and waits.
/// A `Buffer` arrives as a pointer. On the host, 128 threads run at a time.
template <class... Items>
void launch(Grid grid, const Items&... items) {
  run_last_item(grid, std::tie(items...), std::make_index_sequence<sizeof...(Items) - 1>());
}

inline void require_progress() {
  if (platform().runs_warps_in_turn) skip("on this device a warp cannot wait for another");
}

inline void require_wide_atomics() {
  const Buffer<int> available(1);
  launch({1, 1}, available.data(), [] SUITE_DEVICE(Thread, int* out) { *out = has_wide_atomics; });
  if (available[0] == 0) skip("this target has no 16-byte atomics");
}

}  // namespace suite
