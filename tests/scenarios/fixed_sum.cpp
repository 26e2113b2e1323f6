// fixed_sum against sums in integers, at each level and at the edges of its range.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/row.hpp>
#include <cmath>
#include <cstdint>
#include <limits>

#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite {
namespace {

using Sum = as::fixed_sum<double, 10>;
constexpr int unit_exponent = 10 - 51;
constexpr unsigned threads = 1000, keys = 5, width = 3;
constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

static_assert(sizeof(Sum) == 8 && std::is_trivial_v<Sum>);
static_assert(as::is_supported_v<as::op::add, Sum> && as::is_supported_v<as::op::sub, Sum>);
static_assert(!as::is_supported_v<as::op::mul, Sum> && !as::is_supported_v<as::op::max, Sum>);
#ifndef ATOMSMITH_FORCE_FALLBACKS
static_assert(as::is_native_v<as::op::add, Sum, as::target::sm_90, as::space::global_t>);
#endif

enum class Level { thread, value, difference, row, block };

SUITE_HOST_DEVICE unsigned key_of(unsigned thread) { return thread / 50 % keys; }

/// Each thread adds `width` terms to the row of its key.
template <Level level>
std::vector<Sum> sums_of(const std::vector<double>& terms, Grid grid) {
  const Buffer<Sum> sums(std::size_t(keys) * width);
  const Buffer<double> term_buffer(terms);
  launch(grid, sums, term_buffer, [] SUITE_DEVICE(Thread self, Sum * out, double* all) {
    const unsigned first = key_of(self.id) * width;
    const double* const mine = all + std::size_t(self.id) * width;
    if constexpr (level == Level::row) {
      const double values[width] = {mine[0], mine[1], mine[2]};
      as::reduce_row<as::op::add>(out + first, values);
    } else if constexpr (level == Level::block) {
      using Combiner = as::block_combiner<as::op::add, Sum, 8>;
      SUITE_SHARED(table, Combiner::storage);
      Combiner combiner(table, out);
      for (unsigned k = 0; k < width; ++k) combiner.update(first + k, mine[k]);
      combiner.flush();
    } else {
      for (unsigned k = 0; k < width; ++k) {
        Sum own{};
        own += mine[k];
        if constexpr (level == Level::thread) as::fetch_add(out + first + k, own);
        if constexpr (level == Level::value) as::reduce_add(out + first + k, mine[k]);
        if constexpr (level == Level::difference) as::reduce_sub(out + first + k, -mine[k]);
      }
    }
  });
  return sums.read();
}

/// Of both signs, from 4 down to far below the unit.
std::vector<double> draw_terms() {
  Random random(3);
  std::vector<double> terms(std::size_t(threads) * width);
  for (double& term : terms) term = std::ldexp(random.fraction() - 0.4, 2 - int(random.below(50)));
  return terms;
}

template <Level level>
void has_the_same_bits_for_any_shape() {
  const std::vector<double> terms = draw_terms();
  std::int64_t units[keys * width] = {};
  for (unsigned i = 0; i < terms.size(); ++i) {
    units[key_of(i / width) * width + i % width] += std::llrint(std::ldexp(terms[i], -unit_exponent));
  }
  for (const Grid grid : {Grid{2, threads / 2}, Grid{8, threads / 8}}) {
    const std::vector<Sum> sums = sums_of<level>(terms, grid);
    for (unsigned i = 0; i < sums.size(); ++i) {
      expect(sums[i].value(), std::ldexp(double(units[i]), unit_exponent));
    }
  }
}

/// Each spoils cell 1, and no other. An integer would come out of the last one as zero.
template <Level level>
void notices_what_it_cannot_hold() {
  const std::vector<std::vector<double>> spoilers = {{infinite},      {-infinite},
                                                     {not_a_number},  {infinite, -infinite},
                                                     {1e300, -1e300}, std::vector<double>(32, 1024)};
  for (const std::vector<double>& spoiler : spoilers) {
    std::vector<double> terms(std::size_t(threads) * width);
    for (std::size_t i = 0; i < spoiler.size(); ++i) terms[i * width + 1] = spoiler[i];
    const std::vector<Sum> sums = sums_of<level>(terms, {4, threads / 4});
    for (unsigned i = 0; i < sums.size(); ++i) expect(sums[i].is_finite(), i != 1);
    expect(sums[1].value(), not_a_number);
  }
}

template <Level level>
void at_level() {
  has_the_same_bits_for_any_shape<level>();
  notices_what_it_cannot_hold<level>();
}

template <class T, int Exponent>
void check_edges() {
  using Fixed = as::fixed_sum<T, Exponent>;
  const T unit = std::ldexp(T(1), Exponent - 51), bound = std::ldexp(T(1), Exponent);
  const T half = unit / 2, least = std::numeric_limits<T>::denorm_min();
  const Buffer<T> terms{half, 3 * half, -3 * half, 5 * half, T(0.75) * unit, least, T(-0.0), bound, -bound};
  const std::vector<T> wanted{0, 2 * unit, -2 * unit, 2 * unit, unit, 0, 0, bound, -bound};
  const Buffer<T> rounded(wanted.size());
  launch({1, unsigned(wanted.size())}, terms, rounded, bound, unit,
         [] SUITE_DEVICE(Thread self, T* term, T* out, T large, T small) {
           out[self.id] = Fixed(term[self.id]).value();

           Fixed sum = large;
           sum += small;
           sum += -large;
           self.expect(sum.value(), small);

           // Going back below the limit does not hide that it was passed.
           for (int i = 0; i < 4; ++i) sum += large;
           for (int i = 0; i < 4; ++i) sum += -large;
           self.check(!sum.is_finite() && !Fixed(2 * large).is_finite());
         });
  expect_all(rounded.read(), wanted);
}

void rounds_to_its_unit() {
  check_edges<double, 0>();
  check_edges<double, -970>();
  check_edges<double, 1021>();
  check_edges<float, -74>();
  check_edges<float, 125>();
}

const Scenario scenarios[] = {
    {"fixed_sum through fetch_add", at_level<Level::thread>},
    {"fixed_sum through reduce_add", at_level<Level::value>},
    {"fixed_sum through reduce_sub", at_level<Level::difference>},
    {"fixed_sum through reduce_row", at_level<Level::row>},
    {"fixed_sum through block_combiner", at_level<Level::block>},
    {"fixed_sum rounds to its unit, for any bound", rounds_to_its_unit},
};

}  // namespace
}  // namespace suite
