// policy::reproducible gives the correctly rounded sum, which `exact_sum` computes in another way.
#include <atomsmith/exact_sum.hpp>
#include <cmath>
#include <limits>

#include "scatter_cases.hpp"

namespace suite {
namespace {

template <class T>
void check_sums(const Sample<T>& sample, const std::string& what = {}) {
  const as::row_width width{sample.initial.size() / sample.size};
  check_sample(sample, what, [&](auto... arguments) {
    return as::scatter_reduce<as::op::add>(arguments..., width, as::policy::reproducible);
  });
}

/// How the exponents of the terms are spread.
enum class Spread { narrow, few_outliers, all_and_cancelling };

template <class T>
std::vector<T> draw_terms(const Workload& work, std::vector<int>& keys, Spread spread) {
  using Limits = std::numeric_limits<T>;
  constexpr int lowest = Limits::min_exponent - Limits::digits, highest = Limits::max_exponent - 2;
  Random random(work.count);
  std::vector<T> values = drawn<T>(work.count * work.width, [&](Random&) {
    const bool is_wild =
        spread == Spread::all_and_cancelling || (spread == Spread::few_outliers && random.below(5000) == 0);
    const int exponent = is_wild ? lowest + int(random.below(highest - lowest)) : -int(random.below(20));
    return T(std::ldexp((1 + random.fraction()) * random.sign(), exponent));
  });
  if (spread != Spread::all_and_cancelling) return values;
  // The second half takes back all but the smallest terms of the first.
  for (size_t row = 0, half = work.count / 2; row < half; ++row) {
    keys[half + row] = keys[row];
    for (size_t item = row * work.width; item < (row + 1) * work.width; ++item) {
      values[half * work.width + item] = std::abs(values[item]) > T(1e-30) ? -values[item] : values[item];
    }
  }
  return values;
}

/// The first four go through the window, and the others are grouped.
const Workload workloads[] = {{Keys::skewed, 3000, 200'000},    {Keys::uniform, 40, 30'000, 3},
                              {Keys::uniform, 30'011, 300'000}, {Keys::uniform, 1, 1},
                              {Keys::skewed, 1500, 6000, 9},    {Keys::skewed, 200'003, 70'000},
                              {Keys::uniform, 2, 5000, 40}};

template <class T>
void rounds_correctly() {
  for (const Workload& work : workloads) {
    for (const Spread spread : {Spread::narrow, Spread::few_outliers, Spread::all_and_cancelling}) {
      if (is_brief() && spread == Spread::few_outliers) continue;
      std::vector<int> keys = work.keys<int>();
      const std::vector<T> values = draw_terms<T>(work, keys, spread);
      const std::vector<T> initial =
          drawn<T>(work.size * work.width, [](Random& random) { return T(random.fraction() * 1e-33); });
      std::vector<as::exact_sum<T>> exact(initial.size());
      for (size_t cell = 0; cell < exact.size(); ++cell) exact[cell].add(initial[cell]);
      serially(keys, work.width, [&](size_t cell, size_t term) { exact[cell].add(values[term]); });
      std::vector<T> wanted(exact.size());
      std::transform(exact.begin(), exact.end(), wanted.begin(), [](const auto& sum) { return sum.value(); });
      check_sums<T>({work.size, keys, values, initial, wanted},
                    work.name() + ", spread " + std::to_string(int(spread)));
    }
  }
}

template <class T>
void handles_the_edges() {
  using Limits = std::numeric_limits<T>;
  const T infinite = Limits::infinity(), nan = Limits::quiet_NaN(), most = Limits::max(),
          tiny = Limits::denorm_min();
  const T half_place = Limits::epsilon() / 2, zero = 0;
  struct Cell {
    T old;
    std::vector<T> terms;
    T sum;
  };
  const Cell cells[] = {{-zero, {}, -zero},
                        {-zero, {-zero, -zero}, -zero},
                        {-zero, {1, -1}, zero},
                        {tiny, {}, tiny},
                        {tiny, {tiny, tiny}, 3 * tiny},
                        {Limits::min(), {-tiny}, std::nextafter(Limits::min(), T(0))},
                        {1, {half_place}, 1},
                        {1, {half_place, half_place / 8}, 1 + Limits::epsilon()},
                        {-1, {-3 * half_place}, -1 - 2 * Limits::epsilon()},
                        {1, {half_place, tiny}, 1 + Limits::epsilon()},
                        {1, {3 * half_place, -tiny}, 1 + Limits::epsilon()},
                        {tiny, {most, 1, -most, -1}, tiny},
                        {-nan, {1}, -nan},
                        {most, {most, -most}, most},
                        {-most, {-most}, -infinite},
                        {0, {infinite, -most, infinite}, infinite},
                        {-infinite, {most, -infinite}, -infinite},
                        {infinite, {-infinite}, nan},
                        {-infinite, {1, infinite}, nan},
                        {1, {-nan, infinite}, nan}};
  std::vector<T> initial, values, wanted;
  std::vector<int> keys;
  for (const Cell& cell : cells) {
    keys.insert(keys.end(), cell.terms.size(), int(initial.size()));
    values.insert(values.end(), cell.terms.begin(), cell.terms.end());
    initial.push_back(cell.old);
    wanted.push_back(cell.sum);
  }
  check_sums<T>({initial.size(), keys, values, initial, wanted});
  // So few terms for so many cells are grouped.
  initial.resize(50'000);
  check_sums<T>({initial.size(), keys, values, initial, wanted}, ", grouped");
}

/// Rounded to `float` first, each sum would land on a tie, and then go the wrong way.
void rounds_16_bits_once() {
  const std::vector<Bfloat> values{narrowed(0x1p-8F), narrowed(0x1p-60F), narrowed(0x3p-8F),
                                   narrowed(-0x1p-60F)};
  const Bfloat one = narrowed(1), next = narrowed(1 + 0x1p-7F);
  check_sums<Bfloat>({2, {0, 0, 1, 1}, values, {one, one}, {next, next}});
}

void averages_exactly() {
  const std::vector<int> keys{0, 0, 0, 0, 1, 1, 2, 2};
  const std::vector<float> values{0x1p100F, 3, -0x1p100F, 0x1p-100F, -0.F, -0.F, 1, -1};
  for (const size_t size : {4, 50'000}) {
    check_sample<float>(
        {size, keys, values, std::vector<float>(size, 7), {0.75F, -0.F, 0, 7}}, "",
        [](auto... arguments) { return as::scatter_mean(arguments..., as::policy::reproducible); });
  }
}

const Scenario scenarios[] = {
    {"a reproducible f32 sum is correctly rounded", rounds_correctly<float>},
    {"a reproducible f64 sum is correctly rounded", rounds_correctly<double>},
    {"a reproducible f32 sum of zeros, subnormals, infinities and NaN", handles_the_edges<float>},
    {"a reproducible f64 sum of zeros, subnormals, infinities and NaN", handles_the_edges<double>},
    {"a reproducible bf16 sum is rounded once", rounds_16_bits_once},
    {"a reproducible mean divides the exact sum", averages_exactly},
};

}  // namespace
}  // namespace suite
