// Sums that would stall in the cells' own type, wherever the library keeps the running total.
#include <atomsmith/block_combiner.hpp>
#include <cmath>

#include "scatter_cases.hpp"

namespace suite {
namespace {

using Add = as::op::add;

/// A float that takes so many tenths one at a time is 1% off.
size_t long_run() { return platform().is_gpu && !is_brief() ? 40'000'000 : 1'000'000; }

void expect_near(float got, double wanted, const std::string& what, double error = 1e-4,
                 Place place = Place::here()) {
  check(std::abs(got / wanted - 1) < error, what + ": off by " + std::to_string(got / wanted - 1), place);
}

struct Point {
  float x, y, z;
};

struct Tenths {
  SUITE_HOST_DEVICE float operator[](size_t) const { return 0.1F; }
};

struct PointsOfTenths {
  SUITE_HOST_DEVICE Point operator[](size_t) const { return {0.1F, 0.1F, 0.1F}; }
};

/// Every other term goes to one of two hot rows, and the rest are spread over the others.
struct TwoHotRows {
  size_t size;

  SUITE_HOST_DEVICE size_t operator[](size_t i) const {
    return i % 2 == 0 ? i / 2 % 2 : 2 + i / 2 * 7 % (size - 2);
  }
};

template <class T, class Values>
void scatter_keeps_growing() {
  constexpr size_t width = sizeof(T) / sizeof(float);
  // On a GPU each block has a float for a hot cell, and the blocks' totals meet in the cell.
  const double error = SUITE_GPU ? 1e-3 : 1e-4;
  for (const size_t size : {3, 1000, 3'000'000}) {
    on_real_processors([&](auto where, const std::string& place) {
      const Buffer<float> out(size * width);
      expect_status(as::scatter_reduce<Add>(where, reinterpret_cast<T*>(out.data()), size, TwoHotRows{size},
                                            Values{}, long_run()));
      const std::vector<float> got = out.read();
      const std::string what = place + ", " + std::to_string(size) + " rows";
      expect_near(got[0], 0.1 * double(long_run()) / 4, what, error);
      expect_near(got[2 * width - 1], 0.1 * double(long_run()) / 4, what, error);
      double total = 0;
      for (const float cell : got) total += cell;
      expect_near(float(total), 0.1 * double(long_run() * width), what, error);
    });
  }
}

/// On a GPU the cell gets a total for every few thousand terms.
void a_combiner_keeps_growing() {
  const auto steps = unsigned(long_run());
  for (const unsigned keys : {1, 2}) {
    const Buffer<float> cells(2);
    launch({1, SUITE_GPU ? 256 : 1}, cells, keys, steps,
           [] SUITE_DEVICE(Thread self, float* out, unsigned count, unsigned all) {
             using Combiner = as::block_combiner<Add, float, 16>;
             SUITE_SHARED(table, Combiner::storage);
             Combiner combiner(table, out);
             for (unsigned step = 0; step < all / self.total; ++step) combiner.update(step % count, 0.1F);
             combiner.flush();
           });
    const unsigned made = SUITE_GPU ? steps / 256 * 256 : steps;
    expect_near(cells[0], 0.1 * made / keys, std::to_string(keys) + " keys", SUITE_GPU ? 5e-4 : 1e-4);
  }
}

template <class T>
T summed_through_a_view(T term, size_t count) {
  T cell{};
  {
    const as::scatter_view<Add, T> view(as::on_cpu{2}, &cell, 1);
    const auto mine = view.access();
    for (size_t i = 0; i < count; ++i) mine.update(0, term);
  }
  return cell;
}

/// None of these is flushed.
void a_view_keeps_growing() {
#if SUITE_GPU
  skip("a view has copies only on a CPU");
#else
  namespace types = as::detail::types;
  expect_near(summed_through_a_view(0.1F, long_run()), 0.1 * double(long_run()), "float");
  expect_near(summed_through_a_view(PointsOfTenths{}[0], long_run()).z, 0.1 * double(long_run()), "vector");
  expect(summed_through_a_view(Bfloat{0x3F80}, 1024).bits, 0x4480);
  expect(summed_through_a_view(as::detail::raw<types::bf16x2>{0xC000'3F80}, 1024).bits, 0xC500'4480);
  expect(summed_through_a_view(as::detail::raw<types::f8_e4m3>{0x38}, 64).bits, 0x68);
  expect(summed_through_a_view(5, 3), 15);
#endif
}

const Scenario scenarios[] = {
    {"a long scatter of floats keeps growing", scatter_keeps_growing<float, Tenths>},
    {"a long scatter of vectors keeps growing", scatter_keeps_growing<Point, PointsOfTenths>},
    {"a long run of a combiner keeps growing", a_combiner_keeps_growing},
    {"a long sum through a view keeps growing, and needs no flush", a_view_keeps_growing},
};

}  // namespace
}  // namespace suite
