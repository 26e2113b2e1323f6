// scatter_plan, gathered and skip_index, against a serial loop.
#include <cmath>
#include <optional>

#include "scatter_cases.hpp"

namespace suite {
namespace {

using Add = as::op::add;
using Error = as::scatter_error;

/// Runs of every length, from one row in all to one for each term, and several passes of the sort.
std::vector<Workload> workloads() {
  const size_t count = is_brief() ? 20'011 : 150'001;
  return {{Keys::uniform, 1, count, 1},        {Keys::skewed, 700'001, count, 1},
          {Keys::skewed, 3001, count / 8, 16}, {Keys::sorted, 40, count / 8, 3},
          {Keys::runs, 513, count / 64, 70},   {Keys::uniform, 9, 1, 5},
          {Keys::uniform, 2, 64, 4},           {Keys::uniform, 2, 127, 4}};
}

void sums_through_a_plan() {
  for (const Workload& work : workloads()) {
    const std::vector<long> keys = work.keys<long>();
    const std::vector<float> values = drawn<float>(work.count * work.width + 1, small_integer<float>);
    std::vector<float> wanted(work.size * work.width + 2);
    serially(keys, work.width,
             [&](size_t cell, size_t term) { wanted[cell + 1] += 2 * values[term + work.width % 2]; });
    const Buffer<float> input(values);
    everywhere([&](auto where, const std::string& place) {
      std::optional<as::scatter_plan> plan;
      {
        const Buffer<long> index(keys);
        const as::scatter_plan made(where, work.size, index.data(), work.count);
        expect_status(made.status());
        plan = made;
      }
      const Buffer<float> out(wanted.size());
      for (int call = 0; call < 2; ++call) {
        expect_status(as::scatter_reduce<Add>(where, out.data() + 1, work.size, *plan,
                                              input.data() + work.width % 2, work.count,
                                              as::row_width{work.width}));
      }
      expect_all(out.read(), wanted, place + work.name());
    });
  }
}

void gives_the_same_bits_each_time() {
  const Workload work = workloads()[2];
  const Buffer<long> index(work.keys<long>());
  const Buffer<float> values(drawn<float>(work.count * work.width, [](Random& random) {
    return float(std::ldexp(random.fraction() * random.sign(), int(random.below(20))));
  }));
  everywhere([&](auto where, const std::string& place) {
    const auto summed = [&] {
      const as::scatter_plan plan(where, work.size, index.data(), work.count);
      const Buffer<float> out(work.size * work.width);
      expect_status(as::scatter_reduce<Add>(where, out.data(), work.size, plan, values.data(), work.count,
                                            as::row_width{work.width}));
      return out.read();
    };
    const std::vector<float> first = summed();
    for (int again = 0; again < 3; ++again) expect_all(summed(), first, place);
  });
}

/// It has no identity.
struct LargerMagnitude {
  static constexpr bool associative = true, commutative = true;

  SUITE_HOST_DEVICE int operator()(int old, int operand) const {
    return old * old < operand * operand ? operand : old;
  }
};

void serves_every_call() {
  const Buffer<long> index{2, 0, -1, 2, 2, 0};
  const Buffer<int> values{1, -8, 100, -6, 2, 4};
  everywhere([&](auto where, const std::string& place) {
    const as::scatter_plan plan(where, 4, index.data(), 6, as::skip_index{-1});
    const Buffer<int> counts(4), means{9, 9, 9, 9}, least{0, 0, 0, 0}, positions(4), largest{0, 1, 0, 1};
    expect_status(as::scatter_count(where, counts.data(), 4, plan, 6));
    expect_status(as::scatter_mean(where, means.data(), 4, plan, values.data(), 6));
    expect_status(
        as::scatter_arg<as::op::min>(where, least.data(), positions.data(), 4, plan, values.data(), 6));
    expect_status(as::scatter_reduce<LargerMagnitude>(where, largest.data(), 4, plan, values.data(), 6));
    expect_all(counts.read(), {2, 0, 3, 0}, place);
    expect_all(means.read(), {-2, 9, -1, 9}, place);
    expect_all(least.read(), {-8, 0, -6, 0}, place);
    expect_all(positions.read(), {1, -1, 3, -1}, place);
    expect_all(largest.read(), {-8, 1, -6, 1}, place);
  });
}

void refuses_what_it_was_not_made_for() {
  const Buffer<long> index{1, 7, 0};
  everywhere([&](auto where, const std::string& place) {
    const Buffer<int> counts(3);
    const auto count = [&](const as::scatter_plan& plan, int size, int terms) {
      return as::scatter_count(where, counts.data(), size, plan, terms);
    };
    const as::scatter_plan spoiled(where, 2, index.data(), 3), empty(where, 2, index.data(), 0);
    expect_status(spoiled.status(), Error::bad_index, place);
    expect_status(count(spoiled, 3, 3), Error::bad_argument, place);
    expect_status(count(spoiled, 2, 2), Error::bad_argument, place);
    expect_status(count(empty, 2, 0), Error::none, place);
    for (const long long wrong : {-1LL, 1LL << 40}) {
      const as::scatter_plan refused(where, 2, index.data(), wrong);
      expect_status(refused.status(), Error::bad_argument, place);
      expect_status(count(refused, 2, 3), Error::bad_argument, place);
    }
    expect_all(counts.read(), {0, 0, 0}, place);
    expect_status(count(spoiled, 2, 3), Error::bad_index, place);
    expect_all(counts.read(), {1, 1, 0}, place);
  });
#ifdef SUITE_SIMULATED_GPU
  int counts[2] = {};
  const as::scatter_plan for_cpu(as::on_cpu{}, 2, index.data(), 1);
  expect_status(as::scatter_count(OnSimulatedGpu{}, counts, 2, for_cpu, 1), Error::bad_argument);
  expect(SimulatedRuntime::allocations, 0);
#endif
}

float as_float(float value) { return value; }
float as_float(Bfloat value) { return widened(value); }

/// Every third term is padding, and with `is_spoiled` a few others have a bad source.
template <class T, bool InRows, bool Planned>
void gathers(const Workload& work, bool is_spoiled) {
  constexpr size_t x_rows = 97;
  const auto stored = [](float value) {
    if constexpr (std::is_same_v<T, float>)
      return value;
    else
      return narrowed(value);
  };
  std::vector<long> keys = work.keys<long>();
  std::vector<short> sources =
      drawn<short>(work.count, [](Random& random) { return short(random.below(x_rows)); });
  const std::vector<float> weights =
      drawn<float>(work.count, [](Random& random) { return float(random.below(4)) / 2; });
  const std::vector<T> x =
      drawn<T>(x_rows * work.width, [&](Random& random) { return stored(small_integer<float>(random)); });
  std::vector<float> sums(work.size * work.width);
  for (size_t i = 0; i < work.count; ++i) {
    if (i % 3 == 1) {
      keys[i] = sources[i] = -1;
    } else if (is_spoiled && i % 999 == 0) {
      sources[i] = i % 2 == 0 ? short{x_rows} : short{-1};
    } else {
      for (size_t k = 0; k < work.width; ++k) {
        sums[size_t(keys[i]) * work.width + k] +=
            weights[i] * as_float(x[size_t(sources[i]) * work.width + k]);
      }
    }
  }
  std::vector<T> wanted(sums.size());
  std::transform(sums.begin(), sums.end(), wanted.begin(), stored);
  const Buffer<long> index(keys);
  const Buffer<short> source(sources);
  const Buffer<float> factors(weights);
  const Buffer<T> table(x);
  everywhere([&](auto where, const std::string& place) {
    const Buffer<T> out(wanted.size());
    const auto call = [&](const auto& targets, auto... options) {
      const as::gathered values(table.data(), x_rows, source.data(), factors.data());
      const auto with = [&](auto... all) {
        return as::scatter_reduce<Add>(where, out.data(), work.size, targets, values, work.count, all...);
      };
      const Error error = is_spoiled ? Error::bad_index : Error::none;
      if constexpr (InRows)
        expect_status(with(options..., as::row_width{work.width}), error, place);
      else
        expect_status(with(options...), error, place);
    };
    if constexpr (Planned)
      call(as::scatter_plan(where, work.size, index.data(), work.count, as::skip_index{-1}));
    else
      call(index.data(), as::skip_index{-1});
    expect_all(out.read(), wanted, place + work.name());
  });
}

template <class T, bool Planned>
void gathers_rows() {
  for (const Workload& work : workloads()) {
    for (const bool is_spoiled : {false, true}) gathers<T, true, Planned>(work, is_spoiled);
  }
}

void gathers_scalars() {
  for (const Workload& work : some_workloads()) gathers<float, false, false>(work, work.size % 2 == 1);
}

void gathers_without_weights() {
  const Buffer<long> index{1, 1, 0, 1};
  const Buffer<int> source{2, 0, 1, 3};
  const Buffer<int> x{10, 20, 30};
  everywhere([&](auto where, const std::string& place) {
    const as::scatter_plan plan(where, 2, index.data(), 4);
    const Buffer<int> means(2);
    const auto average = [&](int* table, int rows) {
      return as::scatter_mean(where, means.data(), 2, plan, as::gathered(table, rows, source.data()), 4);
    };
    expect_status(average(nullptr, 3), Error::bad_argument, place);
    expect_status(average(x.data(), -1), Error::bad_argument, place);
    expect_status(average(nullptr, 0), Error::bad_index, place);
    expect_all(means.read(), {0, 0}, place);
    expect_status(average(x.data(), 3), Error::bad_index, place);
    expect_all(means.read(), {20, 20}, "a term with a bad source does not count, " + place);
  });
}

void skips_one_index() {
  const Buffer<unsigned char> index{255, 1, 44, 1, 0};
  everywhere([&](auto where, const std::string& place) {
    const auto counted = [&](int size, long skipped, Error error) {
      const Buffer<int> counts(256);
      expect_status(as::scatter_count(where, counts.data(), size, index.data(), 5, as::skip_index{skipped}),
                    error, place);
      return std::vector<int>{counts[0], counts[1], counts[44], counts[255]};
    };
    expect_all(counted(45, -1, Error::none), {1, 2, 1, 0}, "-1 is the largest unsigned index");
    expect_all(counted(256, 1, Error::none), {1, 0, 1, 1}, "an index in range");
    expect_all(counted(256, 300, Error::none), {1, 2, 1, 1}, "a number that no index can be");
    expect_all(counted(2, 44, Error::bad_index), {1, 2, 0, 0}, "another bad index");
  });
}

const Scenario scenarios[] = {
    {"a scatter_plan stands in for its index", sums_through_a_plan},
    {"a planned sum has the same bits each time", gives_the_same_bits_each_time},
    {"a scatter_plan serves counts, means, winners and plain operations", serves_every_call},
    {"a scatter_plan refuses another size or count, and passes its errors on",
     refuses_what_it_was_not_made_for},
    {"gathered weighs f32 rows, and checks its sources", gathers_rows<float, false>},
    {"gathered weighs f32 rows through a plan", gathers_rows<float, true>},
    {"gathered weighs bf16 rows through a plan", gathers_rows<Bfloat, true>},
    {"gathered weighs single values", gathers_scalars},
    {"gathered needs no weights, and refuses bad arguments", gathers_without_weights},
    {"skip_index leaves out one index, and no other", skips_one_index},
};

}  // namespace
}  // namespace suite
