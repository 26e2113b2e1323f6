// A scatter across ranks gives what one process gives, however its terms and rows are split.
#include <cmath>

#include "scatter_cases.hpp"
#include "thread_ranks.hpp"

#if !SUITE_GPU
namespace suite {
namespace {

/// A CPU whose allocations can be made to fail.
struct OnSmallCpu : as::on_cpu {
  /// Of this rank. Negative is for no limit.
  static inline thread_local int allocations_left = -1;
};

}  // namespace
}  // namespace suite

template <class File>
struct atomsmith::detail::scatter::executor_of<suite::OnSmallCpu, File> {
  struct type : cpu<File> {
    using cpu<File>::cpu;

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
    static const char* allocate(size_t bytes, void*& memory) {
      return suite::OnSmallCpu::allocations_left-- == 0 ? "no memory" : cpu<File>::allocate(bytes, memory);
    }
  };
};
#endif

namespace suite {
namespace {

using Error = as::scatter_error;

/// Where each rank's stretch of so many items starts. Some are empty.
std::vector<size_t> cuts_of(size_t count, int ranks, Random& random) {
  std::vector<size_t> cuts{0, count};
  while (cuts.size() <= size_t(ranks))
    cuts.push_back(random.below(3) == 0 ? cuts.back() : random.next() % (count + 1));
  std::sort(cuts.begin(), cuts.end());
  return cuts;
}

struct Split {
  int ranks;
  bool is_sharded, in_small_rounds;
};

std::vector<Split> splits() {
  if (is_emulated) return {{2, false, false}, {3, true, true}};
  return {{1, false, true}, {2, true, false},  {3, false, true},
          {3, true, true},  {5, false, false}, {5, true, true}};
}

/// The first two send totals, and the others terms. The last brings one owner most of them.
std::vector<Workload> workloads(size_t width) {
  return {{Keys::uniform, 2, 500, width},
          {Keys::uniform, 601, 20'000 / width, width},
          {Keys::uniform, 3000, 3100 / width, width},
          {Keys::sorted, 40'000, 900, width},
          {Keys::cycle, 9000, 1500, width}};
}

template <class T>
struct Outcome {
  std::vector<std::vector<T>> outputs;
  std::vector<Error> errors;
  std::vector<size_t> sent_bytes;
};

/// `call(where, out, size, index, values, count, options...)` is the scatter under test.
template <class T, class Call>
struct Problem {
  Workload work;
  std::vector<int> keys;
  std::vector<T> values, initial;
  Call call;

  /// The outputs are those of each rank, or if they are sharded, one that joins them.
  template <class Where>
  Outcome<T> across(Where where, Split split) const {
    Random random(work.size + size_t(split.ranks));
    const auto terms = cuts_of(work.count, split.ranks, random),
               rows = cuts_of(work.size, split.ranks, random);
    const Buffer<int> index(keys);
    const Buffer<T> input(values);
    std::vector<std::unique_ptr<Buffer<T>>> outs(split.is_sharded ? 1 : size_t(split.ranks));
    for (auto& out : outs) out = std::make_unique<Buffer<T>>(initial);
    Outcome<T> outcome{{}, std::vector<Error>(size_t(split.ranks)), {}};
    Post post(split.ranks);
    on_each_rank(post, [&](ThreadEngine engine) {
      const auto rank = size_t(engine.rank);
      const auto with = [&](T* out, size_t size, auto... options) {
        return call(OnThreadRanks<Where>{engine, where, split.in_small_rounds}, out, size,
                    index.data() + terms[rank], input.data() + terms[rank] * work.width,
                    terms[rank + 1] - terms[rank], options...);
      };
      T* const part = outs[0]->data() + rows[rank] * work.width;
      outcome.errors[rank] = (split.is_sharded ? with(part, rows[rank + 1] - rows[rank], as::sharded)
                                               : with(outs[rank]->data(), work.size))
                                 .wait();
    });
    for (const auto& out : outs) outcome.outputs.push_back(out->read());
    outcome.sent_bytes = post.sent_bytes;
    return outcome;
  }

  void compare_with_one_process(Error wanted_error = Error::none) const {
    std::vector<T> wanted = initial;
    expect_status(call(as::on_cpu{1}, wanted.data(), work.size, keys.data(), values.data(), work.count),
                  wanted_error);
    everywhere([&](auto where, const std::string& place) {
      for (const Split split : splits()) {
        const std::string what = place + work.name() + " on " + std::to_string(split.ranks) + " ranks";
        const Outcome<T> outcome = across(where, split);
        expect_all(outcome.errors, std::vector<Error>(size_t(split.ranks), wanted_error), what);
        for (const std::vector<T>& output : outcome.outputs) expect_all(output, wanted, what);
      }
    });
  }
};

template <class T, class Make, class Call>
Problem<T, Call> problem(const Workload& work, Make make, Call call) {
  return {work, work.keys<int>(), drawn<T>(work.count * work.width, make),
          drawn<T>(work.size * work.width, make), call};
}

template <class T, class Make, class Call>
void compare_all(size_t width, Make make, Call call) {
  for (const Workload& work : workloads(width)) problem<T>(work, make, call).compare_with_one_process();
}

template <class T>
T of_any_size(Random& random) {
  constexpr int range = sizeof(T) == 4 ? 120 : 1000;
  const T special[] = {INFINITY, -INFINITY, NAN, std::numeric_limits<T>::denorm_min(),
                       std::numeric_limits<T>::max()};
  if (random.below(2000) == 0) return special[random.below(5)];
  const int exponent = random.below(20) == 0 ? int(random.below(2 * range)) - range : int(random.below(8));
  return std::ldexp(T(double(random.next() >> 11) / 0x1p52 - 1), exponent);
}

/// Sums of these often are zero, of either sign.
template <class T>
T mostly_negative_zero(Random& random) {
  const T others[] = {0, 1, -1};
  return random.below(40) == 0 ? others[random.below(3)] : -T{0};
}

const auto exact_sum = [](auto... arguments) {
  return as::scatter_reduce<as::op::add>(arguments..., as::policy::reproducible);
};
const auto count_keys = [](auto where, int* out, size_t size, const int* index, const int*, size_t count,
                           auto... options) {
  return as::scatter_count(where, out, size, index, count, options...);
};

void reproducible_sums() {
  compare_all<float>(1, of_any_size<float>, exact_sum);
  compare_all<float>(1, mostly_negative_zero<float>, exact_sum);
}

void counts() { compare_all<int>(1, small_integer<int>, count_keys); }

void means_of_rows() {
  compare_all<int>(
      3, [](Random& random) { return int(random.next()); },
      [](auto... arguments) { return as::scatter_mean(arguments..., as::row_width{3}); });
}

void a_bad_index_is_reported_to_all() {
  for (const Workload& work : workloads(1)) {
    auto faulty = problem<float>(work, of_any_size<float>, exact_sum);
    faulty.keys[work.count / 2] = int(work.size);
    faulty.compare_with_one_process(Error::bad_index);
  }
}

// Each further type takes a GPU's compiler long, and the stages are the same.
#if !SUITE_GPU

void reproducible_means() {
  const auto mean = [](auto... arguments) {
    return as::scatter_mean(arguments..., as::row_width{2}, as::policy::reproducible);
  };
  compare_all<double>(2, of_any_size<double>, mean);
  compare_all<double>(2, mostly_negative_zero<double>, mean);
}

void maxima_with_nans() {
  const auto make = [](Random& random) {
    return random.below(3) == 0 ? from_bits<float>(0x7FC0'0000U + unsigned(random.below(99)))
                                : float(random.below(9));
  };
  compare_all<float>(1, make, [](auto... arguments) {
    return as::scatter_reduce<as::op::max>(arguments..., as::policy::reproducible);
  });
}

void narrow_sums_do_not_stall() {
  compare_all<Bfloat>(
      1, [](Random& random) { return narrowed(float(random.below(9))); },
      [](auto... arguments) { return as::scatter_reduce<as::op::add>(arguments...); });
}

struct Larger {
  static constexpr bool associative = true, commutative = true;

  long long operator()(long long one, long long other) const { return std::max(one, other); }
};

void an_operation_with_no_identity() {
  compare_all<long long>(
      1, [](Random& random) { return static_cast<long long>(random.next()); },
      [](auto... arguments) { return as::scatter_reduce<Larger>(arguments..., as::skip_index{1}); });
}

void the_less_is_sent() {
  const auto bytes_for = [](Workload work, auto make) {
    const auto sent =
        problem<float>(work, make, exact_sum).across(as::on_cpu{1}, {5, true, false}).sent_bytes;
    return std::accumulate(sent.begin(), sent.end(), size_t{0});
  };
  constexpr size_t ranks = 5, talk = 5000;
  check(bytes_for({Keys::uniform, 10, 100'000}, small_integer<float>) < ranks * 10 * 32 + talk, "few rows");
  check(bytes_for({Keys::uniform, 10, 100'000}, mostly_negative_zero<float>) < ranks * 10 * 40 + talk,
        "signs of zeros");
  check(bytes_for({Keys::uniform, 1'000'000, 1000}, small_integer<float>) < size_t{1000} * 8 + talk,
        "few terms");
}

void any_allocation_may_fail() {
  int allowed = 0;
  const auto starved = [&](auto on, auto... arguments) {
    OnSmallCpu::allocations_left = on.engine.rank == 1 ? allowed : -1;
    return exact_sum(on, arguments...);
  };
  for (const Workload& work : {workloads(1)[0], workloads(1)[4]}) {
    const auto sums = problem<float>(work, of_any_size<float>, starved);
    std::vector<float> wanted = sums.initial;
    exact_sum(as::on_cpu{1}, wanted.data(), work.size, sums.keys.data(), sums.values.data(), work.count);
    for (const bool in_small_rounds : {false, true}) {
      for (allowed = 0; allowed < 40; ++allowed) {
        const Outcome<float> outcome = sums.across(OnSmallCpu{1}, {3, false, in_small_rounds});
        const bool has_failed = allowed == 0 || outcome.errors[0] != Error::none;
        expect_all(outcome.errors, std::vector<Error>(3, has_failed ? Error::no_memory : Error::none));
        for (const auto& output : outcome.outputs) expect_all(output, has_failed ? sums.initial : wanted);
      }
    }
  }
}
#endif

const Scenario scenarios[] = {
    {"reproducible sums across ranks", reproducible_sums},
    {"counts across ranks", counts},
    {"means of rows across ranks", means_of_rows},
    {"a bad index is reported to all ranks", a_bad_index_is_reported_to_all},
#if !SUITE_GPU
    {"reproducible means across ranks", reproducible_means},
    {"maxima with NaNs across ranks", maxima_with_nans},
    {"16-bit sums across ranks do not stall", narrow_sums_do_not_stall},
    {"an operation with no identity across ranks", an_operation_with_no_identity},
    {"ranks send the less of totals and terms", the_less_is_sent},
    {"a rank that runs out of memory stops all", any_allocation_may_fail},
#endif
};

}  // namespace
}  // namespace suite
