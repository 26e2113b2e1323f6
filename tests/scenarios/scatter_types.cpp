// scatter_reduce for each kind of operation and type, and scatter_arg.
#include <atomsmith/complex.hpp>
#include <atomsmith/fixed_sum.hpp>
#include <cmath>
#include <complex>
#include <limits>

#include "scatter_cases.hpp"

namespace suite {
namespace {

template <class T>
[[maybe_unused]] T any_bits(Random& random) {
  return from_bits<T>(random.bits());
}

template <class Op, class T, T (*make)(Random&) = any_bits<T>, class Index = int>
void reduces() {
  if (platform().is_gpu && sizeof(T) == 16 && !std::is_same_v<Op, as::op::add>) require_wide_atomics();
  for (const Workload& work : some_workloads()) compare_with_serial<Op, T, Index>(work, make);
}

unsigned long long odd(Random& random) { return random.next() | 1; }
unsigned short mostly_zero(Random& random) {
  return random.below(8) == 0 ? static_cast<unsigned short>(random.below(30)) : 0;
}
double number(Random& random) { return random.fraction() - 0.5; }
float seldom_nan(Random& random) { return random.below(5000) == 0 ? std::nanf("") : float(number(random)); }
std::complex<double> gaussian(Random& random) {
  return {small_integer<double>(random), small_integer<double>(random)};
}

using Fixed = as::fixed_sum<double, 20>;
Fixed fixed(Random& random) { return number(random); }

using Ranked = as::value_index<float, unsigned, as::op::min>;
Ranked ranked(Random& random) { return {float(random.below(1000)), random.below(1000)}; }

void finds_the_first_winner() {
  std::vector<Workload> all = some_workloads();
  all.push_back({Keys::skewed, 500, 20'000, 5});
  all.push_back({Keys::uniform, 4, 0, 2});
  for (const Workload& work : all) {
    const std::vector<int> keys = work.keys<int>();
    const auto coarse = [](Random& random) {
      return random.below(500) == 0 ? std::nanf("") : float(random.below(300)) - 100;
    };
    const std::vector<float> values = drawn<float>(work.count * work.width + 1, coarse);
    std::vector<float> initial(work.size * work.width, -std::numeric_limits<float>::infinity());
    initial[1] = 1000;
    std::vector<float> wanted = initial;
    std::vector<int> winners(initial.size(), -1);
    serially(keys, work.width, [&](size_t cell, size_t term) {
      if (!(values[term] > wanted[cell])) return;
      wanted[cell] = values[term];
      winners[cell] = int(term / work.width);
    });
    const Buffer<int> index(work.count != 0 ? keys : std::vector<int>(1));
    const Buffer<float> input(values);
    everywhere([&](auto where, const std::string& place) {
      const Buffer<float> out(initial);
      const Buffer<int> positions(initial.size());
      expect_status(as::scatter_arg<as::op::max>(where, out.data(), positions.data(), work.size, index.data(),
                                                 input.data(), work.count, as::row_width{work.width}));
      expect_all(out.read(), wanted, place + work.name());
      expect_all(positions.read(), winners, place + work.name());
      expect_status(as::scatter_arg<as::op::max>(where, out.data(), positions.data(), work.size, index.data(),
                                                 input.data(), 1LL << 31, as::row_width{work.width}),
                    as::scatter_error::bad_argument, "more rows than the positions can number");
    });
  }
}

const Scenario scenarios[] = {
    {"scatter_reduce adds bytes, by 64-bit indices",
     reduces<as::op::add, unsigned char, any_bits, unsigned long long>},
    {"scatter_reduce multiplies u64", reduces<as::op::mul, unsigned long long, odd>},
    {"scatter_reduce flips the bits of i32", reduces<as::op::bit_xor, int>},
    {"scatter_reduce saturates u16", reduces<as::op::add_sat, unsigned short, mostly_zero>},
    {"scatter_reduce takes the minimum of f64", reduces<as::op::min, double, number>},
    {"scatter_reduce propagates NaN in fmaximum", reduces<as::op::fmaximum, float, seldom_nan>},
#ifndef SUITE_NO_INT128
    {"scatter_reduce takes the maximum of u128", reduces<as::op::max, Bits>},
#endif
    {"scatter_reduce adds complex numbers", reduces<as::op::add, std::complex<double>, gaussian>},
    {"scatter_reduce adds fixed_sums", reduces<as::op::add, Fixed, fixed>},
    {"scatter_reduce takes the minimum of value_index", reduces<as::op::min, Ranked, ranked>},
    {"scatter_arg finds the first winner", finds_the_first_winner},
};

}  // namespace
}  // namespace suite
