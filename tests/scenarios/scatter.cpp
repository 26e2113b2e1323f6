// scatter_reduce and scatter_count against a serial loop, by every method, and what they do with bad input.
#include <limits>

#define SUITE_ALWAYS_SIMULATE
#include "scatter_cases.hpp"

namespace suite {
namespace {

using Add = as::op::add;
using Error = as::scatter_error;

void sums_every_pattern() {
  for (const Keys pattern : {Keys::uniform, Keys::skewed, Keys::sorted, Keys::runs, Keys::cycle}) {
    for (const size_t size : {1, 100, 5003, 11'000, 150'001, 700'001}) {
      compare_with_serial<Add, float>({pattern, size, many()}, small_integer<float>, size % 2);
    }
  }
}

void sums_any_count() {
  for (const size_t count : {1, 3, 31, 33, 4095, 4097, 32'767, 32'769, 70'001}) {
    for (const size_t size : {5, 100'000})
      compare_with_serial<Add, float>({Keys::skewed, size, count}, small_integer<float>, count % 4);
  }
}

/// Sizes for slices, for a bucket to each block, for several, and for more terms than one launch deals.
std::vector<Workload> workloads_with_many_keys() {
  if (platform().is_gpu && !is_emulated && !is_brief()) {
    return {{Keys::uniform, 100'003, 8'000'009},
            {Keys::uniform, 160'001, 8'000'009},
            {Keys::uniform, 1'000'003, 3'000'017},
            {Keys::uniform, 20'000'003, 20'000'001},
            {Keys::strided, 4'000'037, 3'000'017}};
  }
  return {{Keys::uniform, 25'013, 300'007},
          {Keys::uniform, 40'009, 300'007},
          {Keys::uniform, 300'007, 600'011},
          {Keys::strided, 400'009, 300'007}};
}

void sums_many_keys() {
  for (const Workload& work : workloads_with_many_keys())
    compare_with_serial<Add, float>(work, small_integer<float>);
  const Workload work = workloads_with_many_keys()[2];
  compare_with_serial<Add, long long>(work,
                                      [](Random& random) { return static_cast<long long>(random.next()); });
}

void does_without_scratch() {
  const Workload work = workloads_with_many_keys()[2];
  const std::vector<int> keys = work.keys<int>();
  std::vector<unsigned> wanted(work.size);
  for (const int key : keys) wanted[size_t(key)] += 2;
  const Buffer<int> index(keys);
  everywhere([&](auto where, const std::string& place) {
    const Buffer<unsigned> out(work.size);
    const auto call = [&](auto... options) {
      expect_status(as::scatter_count(where, out.data(), work.size, index.data(), work.count, options...));
    };
    call(as::scratch{nullptr, 0});
#ifdef SUITE_SIMULATED_GPU
    SimulatedRuntime::refuses_memory = true;
#endif
    call();
#ifdef SUITE_SIMULATED_GPU
    SimulatedRuntime::refuses_memory = false;
#endif
    expect_all(out.read(), wanted, place);
  });
}

void sums_rows() {
  std::vector<Workload> all = some_rows();
  all.push_back({Keys::skewed, 300, many() / 4, 4});
  all.push_back({Keys::sorted, 2000, many() / 128, 128});
  for (const size_t width : {3, 16, 37}) all.push_back({Keys::runs, 200'000 / width, many() / width, width});
  all.push_back({Keys::uniform, 100, many(), 1});
  all.push_back({Keys::uniform, 3, 40, 10'001});
  all.push_back({Keys::uniform, 2, 9, 20'000});
  for (const Workload& work : all) {
    for (const size_t offset : {0, 1})
      compare_with_serial<Add, float, long long, true>(work, small_integer<float>, offset);
  }
}

/// An index that is in no memory.
struct Residues {
  unsigned modulus;

  SUITE_HOST_DEVICE unsigned short operator[](size_t position) const {
    return static_cast<unsigned short>(position & (modulus - 1));
  }
};

void counts_past_four_billion() {
  require_time_for_a_long_run();
  if (sizeof(size_t) == 4) skip("a count has 32 bits here");
  const auto count = static_cast<size_t>((1ULL << 32) + 5);
  const Buffer<unsigned long long> counts(4);
  expect_status(as::scatter_count(gpu_or({}), counts.data(), 4, Residues{4}, count));
  expect_all(counts.read(), {count / 4 + 1, count / 4, count / 4, count / 4});
}

void reports_bad_indices() {
  constexpr size_t guard = 64;
  for (const Workload& work :
       {Workload{Keys::uniform, 10, 100}, Workload{Keys::uniform, 10, many()},
        Workload{Keys::skewed, 100'000, many()}, Workload{Keys::uniform, 300, 5000, 8}}) {
    using Limits = std::numeric_limits<long long>;
    for (const long long bad :
         {-1LL, static_cast<long long>(work.size), 1LL << 32, Limits::min(), Limits::max()}) {
      std::vector<long long> keys = work.keys<long long>();
      std::vector<float> wanted(work.size * work.width + 2 * guard);
      const size_t spoiled = bad < 0 ? work.count - 1 : work.count / 2;
      serially(keys, work.width, [&](size_t cell, size_t term) {
        wanted[guard + cell] += term / work.width == spoiled ? 0 : 1;
      });
      keys[spoiled] = bad;
      const Buffer<long long> index(keys);
      const Buffer<float> values(std::vector<float>(work.count * work.width, 1));
      everywhere([&](auto where, const std::string& place) {
        const Buffer<float> out(wanted.size());
        const auto call = [&](size_t count) {
          return as::scatter_reduce<Add>(where, out.data() + guard, work.size, index.data(), values.data(),
                                         count, as::row_width{work.width});
        };
        expect_status(call(work.count), Error::bad_index, place);
        expect_all(out.read(), wanted, place + work.name());
        expect_status(call(spoiled), Error::none, "the next call, " + place);
      });
    }
  }
}

void reports_bad_scalar_indices() {
  for (const size_t spoiled : {size_t{0}, size_t{4098}, many() - 1}) {
    std::vector<int> keys(many(), 2);
    keys[spoiled] = -1;
    const Buffer<int> index(keys);
    const Buffer<float> values(std::vector<float>(many(), 1));
    everywhere([&](auto where, const std::string& place) {
      const Buffer<float> out(5);
      expect_status(as::scatter_reduce<Add>(where, out.data() + 1, 3, index.data(), values.data(), many()),
                    Error::bad_index, place);
      expect_status(as::scatter_reduce<Add>(where, out.data(), 0, index.data(), values.data(), many()),
                    Error::bad_index, place);
      expect_all(out.read(), {0, 0, 0, float(many() - 1), 0}, place);
    });
  }
}

void refuses_bad_arguments() {
  const Buffer<int> index{0, 1};
  const Buffer<long long> wide_index{0, 1};
  const Buffer<float> values{1, 2};
  everywhere([&](auto where, const std::string& place) {
    const Buffer<float> out(2);
    const auto call = [&](float* cells, long long size, const int* keys, long long count) {
      return as::scatter_reduce<Add>(where, cells, size, keys, values.data(), count);
    };
    expect_status(call(out.data(), -1, index.data(), 2), Error::bad_argument, place);
    expect_status(call(out.data(), 2, index.data(), -2), Error::bad_argument, place);
    expect_status(call(nullptr, 2, index.data(), 2), Error::bad_argument, place);
    expect_status(call(out.data(), 2, nullptr, 2), Error::bad_argument, place);
    expect_status(call(out.data(), 2, nullptr, 0), Error::none, place);
    expect_status(call(nullptr, 0, nullptr, 0), Error::none, place);
    const auto in_rows = [&](long long width) {
      return as::scatter_reduce<Add>(where, out.data(), 8, wide_index.data(), values.data(), 2,
                                     as::row_width{width});
    };
    expect_status(in_rows(-1), Error::bad_argument, place);
    expect_status(in_rows(1LL << 60), Error::bad_argument, place);
    expect_status(in_rows(0), Error::none, place);
    expect_all(out.read(), {0, 0}, place);
  });
}

/// The same source on every platform.
void sums_through_a_view() {
  constexpr size_t size = 30'000;
  const Buffer<double> out(std::vector<double>(size, 1));
  // Fewer than the threads that ask, so that more copies are made.
  const auto where = gpu_or({5});
  as::scatter_view<Add, double> view(where, nullptr, 0);
  view = as::scatter_view<Add, double>(where, out.data(), size);
  std::vector<double> wanted(size, 1);
  for (const size_t parts : {0, 3}) {
    launch({4, 32}, view, [] SUITE_DEVICE(Thread self, const as::scatter_view<Add, double>& shared) {
      for (size_t i = 0; i < 100; ++i) {
        const auto mine = shared.access();
        mine.update((size_t{self.id} * 977 + i * 31) % size, 1);
        mine.update_row(size - 3 - 3 * (i % 2), {1.0, 2.0, 3.0});
      }
    });
    if (parts == 0) view.flush();
    for (size_t part = 0; part < parts; ++part) view.flush(part, parts);
    for (size_t thread = 0; thread < 128; ++thread) {
      for (size_t i = 0; i < 100; ++i) {
        wanted[(thread * 977 + i * 31) % size] += 1;
        for (unsigned k = 0; k < 3; ++k) wanted[size - 3 - 3 * (i % 2) + k] += k + 1;
      }
    }
    expect_all(out.read(), wanted);
  }
}

#ifdef SUITE_SIMULATED_GPU
void chooses_a_method() {
  namespace inside = as::detail::scatter;
  using inside::method;
  static constexpr int runs = 0x10, hot = 0x20;
  const auto chosen_for = [](const Workload& work) {
    const std::vector<int> keys = work.keys<int>();
    using Terms = inside::terms<float, inside::checked_keys<const int*>, const float*, inside::one_column>;
    const Terms terms{{{work.size, {}}, keys.data()}, nullptr, work.count, {}, {}};
    const as::detail::device large_gpu{4, size_t{227} * 1024};
    const inside::reducing_kernel<as::op::mul, float, 1, Terms> kernel(terms, {}, {}, large_gpu, true);
    std::vector<Bits> shared(kernel.shared_bytes() / sizeof(Bits));
    const inside::choice chosen = kernel.choose(terms.keys, shared.data());
    return int(chosen.by) + (chosen.folds_runs ? runs : 0) + (chosen.has_hot_cells ? hot : 0);
  };
  constexpr size_t million = 1 << 20;
  expect(chosen_for({Keys::skewed, 1000, 1000}), int(method::in_order));
  expect(chosen_for({Keys::skewed, 100, million}), int(method::table));
  expect(chosen_for({Keys::uniform, 30'000, million}), int(method::table));
  expect(chosen_for({Keys::skewed, 30'000, million}), int(method::table) + hot);
  expect(chosen_for({Keys::sorted, 30'000, million}), int(method::table) + runs);
  expect(chosen_for({Keys::skewed, million, million}), int(method::combiner) + hot);
  expect(chosen_for({Keys::uniform, 100'000, million}), int(method::slices));
  expect(chosen_for({Keys::skewed, 100'000, million}), int(method::combiner) + hot);
  expect(chosen_for({Keys::uniform, million, million}), int(method::partition));
  expect(chosen_for({Keys::runs, million, million}), int(method::direct) + runs);
  expect(chosen_for({Keys::sorted, 12 * million, 4 * million}), int(method::in_order));
  expect(chosen_for({Keys::uniform, 12 * million, 4 * million}), int(method::direct));
}

void returns_a_failed_launch() {
  const int index[] = {0};
  float values[] = {1}, out[] = {0};
  SimulatedRuntime::refuses_launches = true;
  const as::scatter_status status = as::scatter_reduce<Add>(OnSimulatedGpu{}, out, 1, index, values, 1);
  SimulatedRuntime::refuses_launches = false;
  expect(status.error(), Error::launch_failed);
  check(std::string(status.message()) == "the launch was refused", status.message());
}
#endif

const Scenario scenarios[] = {
    {"scatter_reduce sums every pattern of keys", sums_every_pattern},
    {"scatter_reduce sums any count, at any alignment", sums_any_count},
    {"scatter_reduce sums many keys in buckets", sums_many_keys},
    {"scatter_count does without scratch memory if there is none", does_without_scratch},
    {"scatter_reduce sums rows of any width and alignment", sums_rows},
    {"scatter_count counts past 2^32", counts_past_four_billion},
    {"scatter_reduce leaves out a row with a bad index, and reports it", reports_bad_indices},
    {"scatter_reduce leaves out a value with a bad index, and reports it", reports_bad_scalar_indices},
    {"scatter_reduce refuses bad arguments, and takes empty input", refuses_bad_arguments},
    {"scatter_view sums from any threads", sums_through_a_view},
#ifdef SUITE_SIMULATED_GPU
    {"scatter_reduce chooses its method from the keys", chooses_a_method},
    {"scatter_reduce returns a failed launch", returns_a_failed_launch},
#endif
};

}  // namespace
}  // namespace suite
