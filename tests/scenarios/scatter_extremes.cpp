// Scatters of the largest and the smallest numbers: means whose sums overflow, and sums of subnormals.
#include <cmath>
#include <limits>

#include "scatter_cases.hpp"

namespace suite {
namespace {

template <class T>
struct Mean {
  std::vector<T> terms;
  T wanted;
};

/// Wide rows with few terms take another way than single values, so each case has both.
template <class T>
void check_means(const std::vector<Mean<T>>& means) {
  for (const size_t width : {1, 8}) {
    std::vector<int> keys;
    std::vector<T> values, wanted(100 * means.size() * width);
    for (size_t row = 0; row < means.size(); ++row) {
      keys.insert(keys.end(), means[row].terms.size(), int(row));
      for (const T term : means[row].terms) values.insert(values.end(), width, term);
      std::fill_n(&wanted[row * width], width, means[row].wanted);
    }
    check_sample<T>({wanted.size() / width, keys, values, std::vector<T>(wanted.size()), wanted}, "",
                    [&](auto... arguments) { return as::scatter_mean(arguments..., as::row_width{width}); });
  }
}

void averages_large_integers() {
  using Limits = std::numeric_limits<long long>;
  constexpr long long most = Limits::max(), least = Limits::min(), new_year = 1'767'225'600'000'000'000;
  check_means<long long>({{std::vector<long long>(6, new_year), new_year},
                          {std::vector<long long>(300, most), most},
                          {std::vector<long long>(300, least), least},
                          {{most, most - 1}, most - 1},
                          {{least, least + 1}, least + 1},
                          {{most, least}, 0},
                          {{most, most, least, least, -7}, -1},
                          {{-3, -4}, -3}});
  check_means<unsigned long long>(
      {{{~0ULL, ~0ULL, ~0ULL - 3}, ~0ULL - 1}, {std::vector<unsigned long long>(99, ~0ULL), ~0ULL}});
}

template <class T>
void averages_large_floats() {
  using Limits = std::numeric_limits<T>;
  const T most = Limits::max(), top = std::ldexp(T(1), Limits::max_exponent - 1), tiny = Limits::denorm_min();
  const T infinite = Limits::infinity();
  check_means<T>({{{most, most}, most},
                  {std::vector<T>(300, -top), -top},
                  {{top, top, top, -top}, top / 2},
                  {{top, top, top / 2, top / 2}, top / 4 * 3},
                  {{-most, -most, infinite}, infinite},
                  {{2 * tiny, 4 * tiny}, 3 * tiny}});
}

/// Multiples of the smallest float add up exactly. Half of the terms are zeros, and adding one of those can
/// flush a cell too.
template <bool InRows>
void sums_subnormals() {
  const auto make = [](Random& random) {
    return from_bits<float>(Bits{random.below(2)} * (1 + random.below(3)));
  };
  const auto add = [](float& cell, const float& term) {
    cell = from_bits<float>(bits_of(cell) + bits_of(term));
  };
  const std::vector<Workload> rows = {
      {Keys::uniform, 50, 20'000, 20}, {Keys::uniform, 20'000, 20'000, 32}, {Keys::runs, 5000, 30'000, 3}};
  for (const Workload& work : InRows ? rows : some_workloads()) {
    compare_with_serial<as::op::add, float, int, InRows>(work, make, 0, add);
  }
}

const Scenario scenarios[] = {
    {"scatter_mean of integers whose sum overflows", averages_large_integers},
    {"scatter_mean of floats whose sum overflows", averages_large_floats<float>},
    {"scatter_mean of doubles whose sum overflows", averages_large_floats<double>},
    {"scatter_reduce counts subnormal terms", sums_subnormals<false>},
    {"scatter_reduce counts subnormal terms in rows", sums_subnormals<true>},
};

}  // namespace
}  // namespace suite
