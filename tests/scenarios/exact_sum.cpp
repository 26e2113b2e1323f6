// exact_sum against a sum kept one binary digit at a time and rounded by the C library.
#include <atomsmith/exact_sum.hpp>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite {
namespace {

constexpr int lowest_exponent = -1128, digit_count = 2240;

/// Carries until each digit is 0 or 1. Says whether the number is not negative.
bool normalise(std::vector<long long>& digits) {
  long long carry = 0;
  for (long long& digit : digits) {
    const long long total = digit + carry;
    digit = total & 1;
    carry = (total - digit) / 2;
  }
  return carry == 0;
}

template <class T>
T reference_sum(const std::vector<T>& terms) {
  std::vector<long long> positive(digit_count), negated(digit_count);
  for (const T term : terms) {
    int exponent = 0;
    const auto significand = static_cast<long long>(std::ldexp(std::frexp(double(term), &exponent), 53));
    for (int bit = 0; bit < 53; ++bit) {
      const long long digit = (std::llabs(significand) >> bit & 1) * (significand < 0 ? -1 : 1);
      positive[exponent - 53 + bit - lowest_exponent] += digit;
      negated[exponent - 53 + bit - lowest_exponent] -= digit;
    }
  }
  const bool is_negative = !normalise(positive);
  normalise(negated);
  const std::vector<long long>& digits = is_negative ? negated : positive;
  std::string text = is_negative ? "-0x" : "0x";
  for (int i = digit_count - 4; i >= 0; i -= 4) {
    text += "0123456789abcdef"[digits[i] + 2 * digits[i + 1] + 4 * digits[i + 2] + 8 * digits[i + 3]];
  }
  text += "p" + std::to_string(lowest_exponent);
  return std::is_same_v<T, float> ? T(std::strtof(text.c_str(), nullptr))
                                  : T(std::strtod(text.c_str(), nullptr));
}

/// Sums each list in an accumulator of its own, with the lists' terms dealt out among the threads.
template <class T, class... Options>
std::vector<T> sums_of(const std::vector<std::vector<T>>& lists, Grid grid) {
  std::vector<T> terms;
  std::vector<unsigned> owners;
  for (unsigned list = 0; list < lists.size(); ++list) {
    terms.insert(terms.end(), lists[list].begin(), lists[list].end());
    owners.resize(terms.size(), list);
  }
  const Buffer<T> term_buffer(terms), results(lists.size());
  const Buffer<unsigned> owner_buffer(owners);
  const Buffer<as::exact_sum<T>> sums(lists.size());
  launch(grid, sums, term_buffer, owner_buffer, terms.size(),
         [] SUITE_DEVICE(Thread self, as::exact_sum<T> * sum, const T* term, const unsigned* owner,
                         std::size_t count) {
           for (std::size_t i = self.id; i < count; i += self.total) sum[owner[i]].add(term[i], Options{}...);
         });
  launch({1, 2}, sums, results, lists.size(),
         [] SUITE_DEVICE(Thread self, const as::exact_sum<T>* sum, T* result, std::size_t count) {
           for (std::size_t i = self.id; i < count; i += self.total) result[i] = sum[i].value();
         });

  std::vector<T> on_host;
  for (const as::exact_sum<T>& sum : sums.read()) on_host.push_back(sum.value());
  expect_all(on_host, results.read(), "read on the host:");
  return on_host;
}

template <class T>
void check_sums(const std::vector<std::vector<T>>& lists, const std::vector<T>& wanted) {
  const Grid wide = SUITE_GPU ? Grid(5, 251) : Grid(1, 4);
  expect_all(sums_of<T>(lists, {1, 1}), wanted, "one thread:");
  expect_all(sums_of<T>(lists, wide), wanted, "many threads:");
  expect_all(sums_of<T, as::scope::device_t, as::policy::contended_t>(lists, wide), wanted, "combined:");
}

template <class T>
void cancellation_in_any_order() {
  std::vector<std::vector<T>> lists;
  std::vector<T> terms{-0x1p60, 1, 0x1p60};
  do lists.push_back(terms);
  while (std::next_permutation(terms.begin(), terms.end()));
  check_sums(lists, std::vector<T>(6, 1));
}

template <class T>
void rounding_and_limits() {
  using Limits = std::numeric_limits<T>;
  const T unit = Limits::epsilon(), tiny = Limits::denorm_min(), huge = Limits::max(),
          infinity = Limits::infinity();
  const T half_top_unit = std::ldexp(unit / 4, Limits::max_exponent);
  const std::pair<std::vector<T>, T> cases[] = {
      {{}, 0},
      {{-0.0, -0.0}, 0},
      {{-3, 3}, 0},
      {{1, unit / 2}, 1},
      {{1, unit / 2, tiny}, 1 + unit},
      {{1 + unit, unit / 2}, 1 + 2 * unit},
      {{-1 - unit, -unit / 2, tiny}, -1 - unit},
      {{1, -tiny}, 1},
      {{tiny, tiny, tiny}, 3 * tiny},
      {{Limits::min(), -tiny}, std::nextafter(Limits::min(), T(0))},
      {{huge, huge, -huge}, huge},
      {{huge, -tiny, -huge}, -tiny},
      {{huge, half_top_unit}, infinity},
      {{huge, half_top_unit, -tiny}, huge},
      {{-huge, -huge}, -infinity},
      {{infinity, -huge, infinity}, infinity},
      {{1, -infinity}, -infinity},
  };
  std::vector<std::vector<T>> lists;
  std::vector<T> wanted;
  for (const auto& each : cases) {
    lists.push_back(each.first);
    wanted.push_back(each.second);
  }
  check_sums(lists, wanted);
  for (const T sum : sums_of<T>({{infinity, 1, -infinity}, {1, NAN}, {-NAN, infinity}}, {1, 3})) {
    check(std::isnan(sum), "the sum is NaN");
  }
}

// Each list draws from its own band of exponents, from one binade up to the whole range.
template <class T>
void random_terms() {
  using Limits = std::numeric_limits<T>;
  const int lowest = Limits::min_exponent - Limits::digits, range = Limits::max_exponent - lowest;
  Random random(9);
  std::vector<std::vector<T>> lists(96);
  std::vector<T> wanted;
  for (std::vector<T>& list : lists) {
    const unsigned band = 1 + random.below(random.below(2) ? 40 : range - 1);
    const int start = lowest + int(random.below(range - band));
    const unsigned length = 1 + random.below(300);
    const bool cancels = random.below(2);
    while (list.size() < length) {
      const T term = T(std::ldexp(0.5 + random.fraction() / 2, start + 1 + int(random.below(band))));
      list.push_back(term * T(random.sign()));
      if (cancels && random.below(16) != 0) list.push_back(-list.back());
    }
    wanted.push_back(reference_sum(list));
  }
  check_sums(lists, wanted);
}

// Terms with every bit set fill each limb as fast as anything can.
template <class T>
void many_equal_terms() {
  const T full = 2 - std::numeric_limits<T>::epsilon();
  const std::size_t copies = std::size_t(1) << (SUITE_GPU && !is_brief() ? 18 : 14);
  const std::vector<std::vector<T>> lists{std::vector<T>(copies, full),
                                          std::vector<T>(copies, -full * 0x1p23f)};
  check_sums(lists, {full * T(copies), -full * 0x1p23f * T(copies)});
}

template <class T>
void merging_and_clearing() {
  static_assert(std::is_trivially_default_constructible_v<as::exact_sum<T>>);
  const Buffer<as::exact_sum<T>> totals(1);
  launch({2, 50}, totals, [] SUITE_DEVICE(Thread self, as::exact_sum<T> * total) {
    as::exact_sum<T> own{};
    own.add(INFINITY);
    own.clear();
    own.add(self.id % 2 == 0 ? T(0x1p80) : T(-0x1p80));
    own.add(T(self.id), as::policy::contended);
    total->add(own);
  });
  expect(totals[0].value(), 4950);
}

#if SUITE_GPU
void in_shared_memory() {
  launch({2, 251}, [] SUITE_DEVICE(Thread self) {
    SUITE_SHARED(sum, as::exact_sum<double, as::thread_scope_block>);
    if (self.id % 251 == 0) sum.clear();
    sync_block();
    sum.add(0x1p200, as::space::shared);
    sum.add(0.25, as::policy::contended);
    sum.add(-0x1p200);
    sync_block();
    self.expect(sum.value(), 62.75);
  });
}
#endif

const Scenario scenarios[] = {
    {"floats cancel in any order", cancellation_in_any_order<float>},
    {"doubles cancel in any order", cancellation_in_any_order<double>},
    {"rounding and limits of a float sum", rounding_and_limits<float>},
    {"rounding and limits of a double sum", rounding_and_limits<double>},
    {"random floats", random_terms<float>},
    {"random doubles", random_terms<double>},
    {"many equal floats", many_equal_terms<float>},
    {"many equal doubles", many_equal_terms<double>},
    {"merging and clearing float sums", merging_and_clearing<float>},
    {"merging and clearing double sums", merging_and_clearing<double>},
#if SUITE_GPU
    {"an exact sum in shared memory", in_shared_memory},
#endif
};

}  // namespace
}  // namespace suite
