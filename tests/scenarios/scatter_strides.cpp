// Arrays with strides as the arguments of a scatter. A stand-in has the members of a Kokkos `View`.
#include <memory>

#include "scatter_cases.hpp"

namespace suite {
namespace {

template <class T, int Rank>
struct View {
  static constexpr int rank = Rank;

  T* first;
  size_t extents[2], strides[2];
  /// Kokkos counts references.
  std::shared_ptr<int> owner{};

  T* data() const { return first; }
  size_t extent(int axis) const { return extents[axis]; }
  size_t stride(int axis) const { return strides[axis]; }

  size_t offset(size_t item) const { return item / extents[1] * strides[0] + item % extents[1] * strides[1]; }
};

/// Plain rows, padded rows, and padded columns. Each fits in twice its items.
std::vector<View<float, 2>> layouts(size_t rows, size_t width) {
  return {{nullptr, {rows, width}, {width, 1}},
          {nullptr, {rows, width}, {width + 1, 1}},
          {nullptr, {rows, width}, {1, rows + 1}}};
}

void rows_in_any_layout() {
  for (const Workload work : {Workload{Keys::uniform, 50, many() / 20, 3}, {Keys::runs, 9001, 5000, 8}}) {
    const std::vector<int> keys = work.keys<int>();
    std::vector<int> spaced(2 * work.count, -1);
    for (size_t i = 0; i < work.count; ++i) spaced[2 * i] = keys[i];
    const auto values = drawn<float>(2 * work.count * work.width, small_integer<float>);
    const auto initial = drawn<float>(2 * work.size * work.width, small_integer<float>);
    const Buffer<int> index(spaced);
    const Buffer<float> input(values);
    for (View<float, 2> out : layouts(work.size, work.width)) {
      for (View<float, 2> terms : layouts(work.count, work.width)) {
        std::vector<float> wanted = initial;
        serially(keys, work.width,
                 [&](size_t cell, size_t term) { wanted[out.offset(cell)] += values[terms.offset(term)]; });
        everywhere([&](auto where, const std::string& place) {
          const Buffer<float> cells(initial);
          out.first = cells.data();
          terms.first = input.data();
          const View<int, 1> every_other{index.data(), {work.count}, {2}};
          const auto call = [&](size_t size, size_t count, size_t width) {
            return as::scatter_reduce<as::op::add>(where, out, size, every_other, terms, count,
                                                   as::row_width{width});
          };
          expect_status(call(work.size + 1, work.count, work.width), as::scatter_error::bad_argument);
          expect_status(call(work.size, work.count + 1, work.width), as::scatter_error::bad_argument);
          expect_status(call(work.size, work.count, work.width - 1), as::scatter_error::bad_argument);
          expect_status(call(work.size, work.count, work.width));
          expect_all(cells.read(), wanted, place + work.name());
        });
      }
    }
  }
}

void plain_vectors_and_a_column() {
  const Workload work{Keys::skewed, 3001, many()};
  const std::vector<int> keys = work.keys<int>();
  const Buffer<int> index(keys);
  for (const size_t start : {size_t{0}, size_t{1}}) {
    std::vector<int> wanted(3 * work.size);
    for (size_t i = start; i < work.count; ++i) ++wanted[3 * size_t(keys[i])];
    everywhere([&](auto where, const std::string& place) {
      const Buffer<int> counts(wanted.size());
      const View<int, 1> column{counts.data(), {work.size}, {3}},
          rest{index.data() + start, {work.count - start}, {1}};
      expect_status(as::scatter_count(where, column, work.size, rest, work.count - start));
      expect_all(counts.read(), wanted, place);
    });
  }
}

const Scenario scenarios[] = {
    {"rows in any layout", rows_in_any_layout},
    {"plain vectors, and a column as the output", plain_vectors_and_a_column},
};

}  // namespace
}  // namespace suite
