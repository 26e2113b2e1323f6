// Sends the same updates through each level of the library, and compares the cells with a serial loop's.
//
// A `Case` has `Op`, `T`, `needs_lock`, `start()`, `operand(step)`, `expected(old, operand)` and `same(got,
// wanted)`. The includer says which generated library to call, by defining the macro SUITE_LIBRARY as its
// namespace.
#pragma once

#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite::levels {
// Each library has its own copy of these.
inline namespace SUITE_LIBRARY {

namespace library = ::SUITE_LIBRARY;

/// On a GPU, blocks end in a partial warp.
constexpr unsigned blocks = SUITE_GPU ? 6 : 2;
constexpr unsigned threads = SUITE_GPU ? 176 : 4;
constexpr unsigned steps = 6000;
constexpr unsigned row_width = 3;
constexpr unsigned lock_count = 37;

/// The first warps have one key, the next have runs, then come a few hot keys, and then any.
SUITE_HOST_DEVICE inline unsigned key_of(unsigned step, unsigned keys) {
  const unsigned chance = Random(step).below(step < 3000 ? 3 : keys);
  return (step < 400 ? 1 : step < 1600 ? step / 11 : chance) % keys;
}

/// Each `operand(step * width + column)` must have gone to the row `key_of(step)`.
template <class Case>
void check_cells(const std::string& level, const Buffer<typename Case::T>& cells, unsigned keys,
                 unsigned count, unsigned width = 1) {
  std::vector<typename Case::T> wanted(std::size_t{keys} * width, Case::start());
  for (unsigned i = 0; i < count * width; ++i) {
    auto& cell = wanted[key_of(i / width, keys) * width + i % width];
    cell = Case::expected(cell, Case::operand(i));
  }
  const auto got = cells.read();
  const auto wrong = std::mismatch(got.begin(), got.end(), wanted.begin(), Case::same).first;
  check(wrong == got.end(), level + ", " + std::to_string(keys) + " keys: cell " +
                                std::to_string(wrong - got.begin()) + " is wrong");
}

template <class Case, unsigned Width = 1, class Update>
void check_level(const std::string& level, unsigned keys, Update update) {
  const Buffer<typename Case::T> cells(std::vector(std::size_t{keys} * Width, Case::start()));
  const Buffer<unsigned> locks(lock_count);
  launch({blocks, threads}, cells, keys, locks, update);
  check_cells<Case>(level, cells, keys, steps, Width);
}

/// There are enough terms for a GPU to choose among its methods, and for a CPU to start a second thread.
template <class Case, class Where>
void check_scatter(Where where, unsigned keys) {
  constexpr unsigned count = 270000;
  std::vector<unsigned> index(count);
  std::vector<typename Case::T> values(count);
  for (unsigned step = 0; step < count; ++step) {
    index[step] = key_of(step, keys);
    values[step] = Case::operand(step);
  }
  const Buffer<typename Case::T> cells(std::vector(keys, Case::start())), operands(values);
  const Buffer<unsigned> rows(index);
  auto status = library::scatter_reduce<typename Case::Op>(where, cells.data(), keys, rows.data(),
                                                           operands.data(), count);
  const bool is_done = status.wait() == library::scatter_error::none;
  check(is_done, status.message());
  check_cells<Case>("scatter_reduce", cells, keys, count);
}

template <class Case>
struct OneValue {
  SUITE_DEVICE void operator()(Thread thread, typename Case::T* cells, unsigned keys,
                               [[maybe_unused]] unsigned* locks) const {
    for (unsigned step = thread.id; step < steps; step += thread.total) {
      auto& cell = cells[key_of(step, keys)];
      if constexpr (Case::needs_lock) {
        library::atomic_ref(cell, {locks, lock_count})
            .template reduce_op<typename Case::Op>(Case::operand(step));
      } else {
        library::reduce_op<typename Case::Op>(&cell, Case::operand(step));
      }
    }
  }
};

/// The last round has lanes with nothing to add.
template <class Case>
struct Rows {
  SUITE_DEVICE void operator()(Thread thread, typename Case::T* cells, unsigned keys,
                               [[maybe_unused]] unsigned* locks) const {
    for (unsigned first = 0; first < steps; first += thread.total) {
      const unsigned step = first + thread.id, at = step * row_width;
      const typename Case::T values[] = {Case::operand(at), Case::operand(at + 1), Case::operand(at + 2)};
      auto* const row = cells + std::size_t{row_width} * key_of(step, keys);
      const library::only_if valid(step < steps);
      if constexpr (Case::needs_lock) {
        library::reduce_row<typename Case::Op>(row, values, valid,
                                               library::lock_table_ref(locks, lock_count));
      } else {
        library::reduce_row<typename Case::Op>(row, values, valid);
      }
    }
  }
};

/// Few keys have copies of their slots. Many must claim one, and some find none.
template <class Case>
struct Combined {
  SUITE_DEVICE void operator()(Thread thread, typename Case::T* cells, unsigned keys,
                               [[maybe_unused]] unsigned* locks) const {
    using Combiner = library::block_combiner<typename Case::Op, typename Case::T, 64>;
    SUITE_SHARED(table, typename Combiner::storage);
    if constexpr (Case::needs_lock) {
      feed(thread, keys, Combiner(table, {cells, {locks, lock_count}}, keys));
    } else {
      feed(thread, keys, Combiner(table, cells, keys));
    }
  }

  template <class Combiner>
  static SUITE_DEVICE void feed(Thread thread, unsigned keys, Combiner&& combiner) {
    for (unsigned step = thread.id; step < steps; step += thread.total) {
      combiner.update(key_of(step, keys), Case::operand(step));
    }
    combiner.flush();
  }
};

template <class Case>
void check_values_and_rows() {
  check_level<Case>("reduce_op", 300, OneValue<Case>{});
  check_level<Case, row_width>("reduce_row", 300, Rows<Case>{});
}

template <class Case>
void check_every_level() {
  check_values_and_rows<Case>();
  for (const unsigned keys : {5U, 64U, 300U}) check_level<Case>("block_combiner", keys, Combined<Case>{});
#if SUITE_GPU
  const library::on_gpu where{default_stream()};
#else
  const library::on_cpu where{};
#endif
  for (const unsigned keys : {40U, 1000U, 100000U}) check_scatter<Case>(where, keys);
}

}  // namespace SUITE_LIBRARY
}  // namespace suite::levels
