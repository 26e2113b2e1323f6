// The scatters that need scratch memory: 16-bit sums and means. Also streams and graphs.
#include <cmath>
#include <utility>

#include "scatter_cases.hpp"

namespace suite {
namespace {

using Add = as::op::add;
using Error = as::scatter_error;

/// Sums of these stall in 16 bits, and are exact in 32.
void sums_16_bit_floats_wider() {
  std::vector<Workload> all = some_rows();
  all.push_back({Keys::skewed, 1000, many()});
  for (const Workload& work : all) {
    const auto make = [](Random& random) { return narrowed(float(random.below(4))); };
    const std::vector<int> keys = work.keys<int>();
    const std::vector<Bfloat> values = drawn<Bfloat>(work.count * work.width, make);
    const std::vector<Bfloat> initial = drawn<Bfloat>(work.size * work.width + 2, make);
    std::vector<float> sums(initial.size());
    std::transform(initial.begin(), initial.end(), sums.begin(), widened);
    const size_t offset = work.width == 64 ? 0 : 1;
    serially(keys, work.width,
             [&](size_t cell, size_t term) { sums[offset + cell] += widened(values[term]); });
    std::vector<Bfloat> wanted(sums.size());
    std::transform(sums.begin(), sums.end(), wanted.begin(), narrowed);
    const auto add = [&](auto where, Bfloat* out, auto... rest) {
      return as::scatter_reduce<Add>(where, out + offset, rest..., as::row_width{work.width});
    };
    check_sample<Bfloat>({work.size, keys, values, initial, wanted}, work.name(), add);
  }
}

void sums_8_bit_floats_wider() {
  using Byte = as::detail::raw<as::detail::types::f8_e4m3>;
  constexpr Byte one{0x38}, sixty_four{0x68};
  check_sample<Byte>({1, std::vector<int>(64), std::vector<Byte>(64, one), {Byte{}}, {sixty_four}}, "",
                     [](auto... arguments) { return as::scatter_reduce<Add>(arguments...); });
}

struct SortedWithOneHotKey {
  static constexpr size_t hot = 1'800'000, others = 9000, count = 8'000'000;

  SUITE_HOST_DEVICE int operator[](size_t row) const {
    return row < hot ? 0 : int(1 + (row - hot) * others / (count - hot));
  }
};

struct Constant {
  Bfloat value;

  SUITE_HOST_DEVICE Bfloat operator[](size_t) const { return value; }
};

/// One float that takes these terms one at a time ends 2% low.
void keeps_a_hot_row_accurate() {
  require_time_for_a_long_run();
  using Index = SortedWithOneHotKey;
  if (SUITE_GPU && Index::count / platform().processors > 1'000'000) {
    skip("the bound holds for a million indices on each multiprocessor, and this device has too few");
  }
  constexpr size_t width = 9;
  constexpr float term = 1.0546875F, wanted = term * Index::hot;
#ifdef SUITE_SIMULATED_GPU
  // Each block has one float for the row, so the error depends on how many share the terms.
  const unsigned processors = std::exchange(SimulatedRuntime::small_gpu.processors, 60);
#endif
  everywhere([&](auto where, const std::string& place) {
    const Buffer<Bfloat> out((Index::others + 1) * width);
    expect_status(as::scatter_reduce<Add>(where, out.data(), Index::others + 1, Index{},
                                          Constant{narrowed(term)}, Index::count, as::row_width{width}));
    const float got = widened(out[width - 1]);
    check(std::abs(got - wanted) < wanted / 100, place + ": " + std::to_string(got / wanted));
  });
#ifdef SUITE_SIMULATED_GPU
  SimulatedRuntime::small_gpu.processors = processors;
#endif
}

template <class T, class... Options>
void averages() {
  for (const Workload& work : some_rows()) {
    const std::vector<int> keys = work.keys<int>();
    const std::vector<T> values =
        drawn<T>(work.count * work.width, [](Random& random) { return T(int(random.below(201)) - 100); });
    const std::vector<T> initial(work.size * work.width, 77);
    std::vector<double> sums(initial.size()), counts(initial.size());
    serially(keys, work.width, [&](size_t cell, size_t term) {
      sums[cell] += double(values[term]);
      ++counts[cell];
    });
    std::vector<T> wanted = initial;
    for (size_t cell = 0; cell < wanted.size(); ++cell) {
      if (counts[cell] != 0) wanted[cell] = T(sums[cell] / counts[cell]);
    }
    check_sample<T>({work.size, keys, values, initial, wanted}, work.name(), [&](auto... arguments) {
      return as::scatter_mean(arguments..., as::row_width{work.width}, Options{}...);
    });
  }
}

/// Every term is one, and every row of the output gets the same number of them.
struct EvenRows {
  static constexpr size_t size = 500, width = 16, count = 100 * size;

  Buffer<int> index{Workload{Keys::sorted, size, count}.keys<int>()};
  Buffer<Bfloat> values{std::vector<Bfloat>(count * width, narrowed(1))};
  Buffer<Bfloat> out{size * width};

  template <class Where, class... Options>
  as::scatter_status add(Where where, Options... options) const {
    return as::scatter_reduce<Add>(where, out.data(), size, index.data(), values.data(), count,
                                   as::row_width{width}, options...);
  }

  void expect_sums(float sum, Place place = Place::here()) const {
    expect_all(out.read(), std::vector<Bfloat>(size * width, narrowed(sum)), {}, place);
  }
};

void works_in_given_scratch() {
  everywhere([](auto where, const std::string& place) {
    const EvenRows rows;
    size_t bytes = 0;
    expect_status(rows.add(where, as::scratch_query{&bytes}));
    check(bytes > 0 && bytes < EvenRows::count * EvenRows::width * sizeof(Bfloat),
          place + ": " + std::to_string(bytes) + " bytes");
    const std::vector<unsigned char> noise(bytes + 2, 0xA5);
    const Buffer<unsigned char> memory(noise);
    expect_status(rows.add(where, as::scratch{memory.data() + 1, bytes - 1}), Error::no_memory, place);
    rows.expect_sums(0);
    expect_status(rows.add(where, as::scratch{memory.data() + 1, bytes}));
    rows.expect_sums(100);
    check(memory[0] == 0xA5 && memory[bytes + 1] == 0xA5,
          "the bytes around the scratch memory are untouched");
  });
}

void returns_a_failed_allocation() {
  if (is_brief()) skip("a sanitizer takes such a request for an error");
  everywhere([](auto where, const std::string& place) {
    const EvenRows rows;
    const auto status = as::scatter_reduce<Add>(where, rows.out.data(), 1LL << 52, rows.index.data(),
                                                rows.values.data(), 1LL << 52, as::row_width{1});
    expect_status(status, Error::no_memory, place);
    expect_status(rows.add(where));
    rows.expect_sums(100);
  });
#ifdef SUITE_SIMULATED_GPU
  expect(SimulatedRuntime::allocations, 0);
#endif
}

/// Only the first rows of the output exist, so a pass over all of it could not go unnoticed.
void costs_what_its_input_does() {
  const size_t size = size_t{1} << (sizeof(size_t) == 8 ? 40 : 26);
  const Buffer<int> index{5, 2, 5, 0};
  const Buffer<Bfloat> halves{narrowed(1), narrowed(2), narrowed(3), narrowed(4)};
  const Buffer<double> doubles{1, 2, 3, 4};
  everywhere([&](auto where, const std::string& place) {
    const auto call = [&](auto scatter) {
      size_t bytes = 0;
      expect_status(scatter(as::scratch_query{&bytes}));
      check(bytes < 20'000, place + ": " + std::to_string(bytes) + " bytes");
      const Buffer<unsigned char> memory(bytes);
      expect_status(scatter(as::scratch{memory.data(), bytes}));
    };
    const Buffer<Bfloat> sums(6);
    const Buffer<double> means(6);
    call([&](auto memory) {
      return as::scatter_reduce<Add>(where, sums.data(), size, index.data(), halves.data(), 4,
                                     as::row_width{1}, memory);
    });
    call([&](auto memory) {
      return as::scatter_mean(where, means.data(), size, index.data(), doubles.data(), 4, as::row_width{1},
                              memory);
    });
    expect(sums[5], narrowed(4), place);
    expect_all(means.read(), {4, 0, 2, 0, 0, 2}, place);
  });
}

#if defined(__CUDACC__) || defined(__HIP__)
#ifdef __CUDACC__
#define RUNTIME(name) cuda##name
#else
#define RUNTIME(name) hip##name
#endif

void require(RUNTIME(Error_t) status, Place place = Place::here()) {
  check(status == RUNTIME(Success), RUNTIME(GetErrorString)(status), place);
}

void replays_in_a_graph() {
  const EvenRows rows;
  RUNTIME(Stream_t) stream;
  RUNTIME(Graph_t) graph;
  RUNTIME(GraphExec_t) runnable;
  require(RUNTIME(StreamCreate)(&stream));
  require(RUNTIME(StreamBeginCapture)(stream, RUNTIME(StreamCaptureModeGlobal)));
  const as::scatter_status status = rows.add(as::on_gpu{stream});
  require(RUNTIME(StreamEndCapture)(stream, &graph));
  require(RUNTIME(GraphInstantiate)(&runnable, graph, nullptr, nullptr, 0));
  rows.expect_sums(0);
  for (int replay = 0; replay < 2; ++replay) require(RUNTIME(GraphLaunch)(runnable, stream));
  expect_status(status);
  rows.expect_sums(200);

  const int bad = -1;
  copy_bytes(rows.index.data() + 7, &bad, sizeof bad);
  require(RUNTIME(GraphLaunch)(runnable, stream));
  expect_status(status, Error::bad_index);
  require(RUNTIME(GraphExecDestroy)(runnable));
  require(RUNTIME(GraphDestroy)(graph));
  require(RUNTIME(StreamDestroy)(stream));
}

/// Two streams share an output, and a third has a bad index.
void runs_in_several_streams() {
  const EvenRows shared, spoiled;
  const int bad = EvenRows::size;
  copy_bytes(spoiled.index.data(), &bad, sizeof bad);
  require(RUNTIME(DeviceSynchronize)());
  RUNTIME(Stream_t) streams[3];
  as::scatter_status statuses[3];
  std::vector<std::thread> callers;
  for (auto& stream : streams) require(RUNTIME(StreamCreateWithFlags)(&stream, RUNTIME(StreamNonBlocking)));
  for (int k = 0; k < 3; ++k)
    callers.emplace_back([&, k] { statuses[k] = (k == 1 ? spoiled : shared).add(as::on_gpu{streams[k]}); });
  for (std::thread& caller : callers) caller.join();
  for (int k = 0; k < 3; ++k) expect_status(statuses[k], k == 1 ? Error::bad_index : Error::none);
  shared.expect_sums(200);
  for (auto& stream : streams) require(RUNTIME(StreamDestroy)(stream));
}
#endif

const Scenario scenarios[] = {
#if defined(__CUDACC__) || defined(__HIP__)
    // It comes first, so that the pool is made during the capture.
    {"scatter_reduce is captured in a graph and replayed", replays_in_a_graph},
    {"scatter_reduce runs in several streams at once", runs_in_several_streams},
#endif
    {"scatter_reduce sums 16-bit floats in a wider type", sums_16_bit_floats_wider},
    {"scatter_reduce sums 8-bit floats in a wider type", sums_8_bit_floats_wider},
    {"scatter_reduce keeps a hot row of sorted keys within 1%", keeps_a_hot_row_accurate},
    {"scatter_mean of f64", averages<double>},
    {"scatter_mean of i8", averages<signed char>},
    {"scatter_mean of f32, reproducible", averages<float, as::policy::reproducible_t>},
    {"scatter_reduce works in the scratch memory that it asks for", works_in_given_scratch},
    {"a small scatter into a huge output costs what its input does", costs_what_its_input_does},
    {"scatter_reduce returns a failed allocation", returns_a_failed_allocation},
};

}  // namespace
}  // namespace suite
