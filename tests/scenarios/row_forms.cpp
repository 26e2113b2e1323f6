// Rows as programs have them: pairs of cells that lie apart, widths known at run time, and values in a class.
#include <array>
#include <atomsmith/row.hpp>
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

using as::op::add;

constexpr unsigned blocks = 2, block_threads = 120, threads = blocks * block_threads;

template <class T>
std::vector<T> as_cells(const std::vector<unsigned>& counts) {
  std::vector<T> cells(counts.size());
  std::transform(counts.begin(), counts.end(), cells.begin(), whole<T>);
  return cells;
}

/// Three pairs and a last cell. A pair is aligned, or not, or is no pair at all, and other keys share its
/// cells.
ATOMSMITH_HOST_DEVICE unsigned scattered_cell(unsigned key, int k) {
  const unsigned pair = unsigned(k) / 2, start = (key * 7 + pair * 13) % 61;
  return start + unsigned(k) % 2 * (pair == 1 && key % 2 == 0 ? 3 : 1);
}

template <class T, bool keyed, int length = 7>
void pairs_that_lie_apart() {
  for (const unsigned run : {1, 4, 64}) {
    const Buffer<T> cells(64);
    launch({blocks, block_threads}, cells, run, [] SUITE_DEVICE(Thread self, T* out, unsigned together) {
      const unsigned key = self.id / together;
      T values[length];
      for (int k = 0; k < length; ++k) values[k] = k % 3 == 1 ? T{} : whole<T>(1);
      const auto cell = [=](int k) { return out + scattered_cell(key, k); };
      if constexpr (keyed) {
        as::reduce_row<add>(cell, values, as::key(key));
      } else {
        as::reduce_row<add>(cell, values);
      }
    });
    std::vector<unsigned> counts(64);
    for (unsigned id = 0; id < threads; ++id) {
      for (int k = 0; k < length; ++k) counts[scattered_cell(id / run, k)] += k % 3 == 1 ? 0 : 1;
    }
    expect_all(cells.read(), as_cells<T>(counts), "runs of " + std::to_string(run));
  }
}

enum class Cells { adjacent, keyed, keyed_by_a_large_number };

constexpr unsigned widest = 21, rows = 9;

/// Lanes have different widths, or one, and some have no values at all.
template <class T, Cells kind>
void widths_at_run_time() {
  std::vector<unsigned> terms(widest);
  for (unsigned k = 0; k < widest; ++k) terms[k] = 1 + k % 3;
  const Buffer<T> values(as_cells<T>(terms));
  for (const unsigned spread : {1U, widest + 1}) {
    const Buffer<T> cells(rows * widest);
    launch({blocks, block_threads}, cells, values, spread,
           [] SUITE_DEVICE(Thread self, T* out, T* given, unsigned widths) {
             const unsigned key = self.id / 40;
             const as::only_if gives(self.id % 7 != 0);
             const as::row_width width(widest - self.id % widths);
             const T* const own = gives.valid ? given : nullptr;
             const auto cell = [=](int k) { return out + key * widest + k; };
             const as::key name(kind == Cells::keyed ? key : std::uint64_t(key) << 60);
             if constexpr (kind == Cells::adjacent) {
               as::reduce_row<add>(cell(0), own, width, gives);
             } else {
               as::reduce_row<add>(cell, own, gives, name, width);
             }
           });
    std::vector<unsigned> sums(std::size_t(rows) * widest);
    for (unsigned id = 0; id < threads; ++id) {
      for (unsigned k = 0; id % 7 != 0 && k < widest - id % spread; ++k) {
        sums[id / 40 * widest + k] += terms[k];
      }
    }
    expect_all(cells.read(), as_cells<T>(sums), std::to_string(spread) + " widths");
  }
}

struct Point {
  float x, y, z;
};

void values_in_a_class() {
  const Buffer<float> cells(11);
  launch({blocks, block_threads}, cells, [] SUITE_DEVICE(Thread, float* out) {
    const std::array<int, 4> counts{1, 2, 3, 4};
    const float literal[] = {1, 2, 3};
    as::reduce_row<add>(out, Point{1, 2, 3});
    as::reduce_row<add>([=](int k) { return out + 6 - k; }, counts, as::key(0));
    as::reduce_row<add>(out + 7, counts, as::row_width{2});
    as::reduce_row<add>(out + 9, literal, as::row_width{1});
  });
  expect_all(cells.read(), {240, 480, 720, 960, 720, 480, 240, 240, 480, 240, 0});
}

const Scenario scenarios[] = {
    {"pairs of floats that lie apart", pairs_that_lie_apart<float, true>},
    {"pairs of floats with no key", pairs_that_lie_apart<float, false>},
    {"pairs of halves that lie apart", pairs_that_lie_apart<Half, true>},
    {"a row of halves that is all pairs", pairs_that_lie_apart<Half, true, 6>},
    {"rows of floats whose width is known at run time", widths_at_run_time<float, Cells::adjacent>},
    {"rows of halves whose width is known at run time", widths_at_run_time<Half, Cells::adjacent>},
    {"rows with a key whose width is known at run time", widths_at_run_time<int, Cells::keyed>},
    {"rows with a large key whose width is known at run time",
     widths_at_run_time<int, Cells::keyed_by_a_large_number>},
    {"a row's values in a vector and in a std::array", values_in_a_class},
};

}  // namespace
}  // namespace suite
