// `scatter_view` and `scatter_reduce` on a CPU, beside one thread and beside private copies that are written
// by hand.
#include <atomsmith/scatter.hpp>

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "harness/measure.hpp"
#include "harness/plasma.hpp"
#include "harness/rules.hpp"

namespace bench {
namespace {

namespace as = atomsmith;
using std::size_t;

constexpr int rounds = 9;

/// The `work` starts from zeros, and must end within the `tolerance` of what is `wanted`.
template <class T, class Work>
std::function<double()> checked(std::vector<T>& out, const std::vector<T>& wanted, double tolerance,
                                Work work) {
  return [&out, &wanted, tolerance, work] {
    std::fill(out.begin(), out.end(), T{});
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    const auto is_close = [&](T got, T right) { return std::abs(got - right) <= tolerance; };
    if (!std::equal(out.begin(), out.end(), wanted.begin(), is_close))
      throw WrongResult("a sum differs from the serial one");
    return took.count();
  };
}

/// Each thread calls `add_all(copy)`, which holds an `omp for`.
template <class T, class AddAll>
void with_copies(std::vector<T>& out, std::vector<T>& copies, AddAll add_all) {
  const size_t size = out.size(), stride = (size + 63) / 64 * 64;
  copies.resize(stride * static_cast<size_t>(omp_get_max_threads()));
#pragma omp parallel
  {
    T* const own = copies.data() + stride * static_cast<size_t>(omp_get_thread_num());
    std::fill_n(own, size, T{});
    add_all(own);
    const auto threads = static_cast<size_t>(omp_get_num_threads());
#pragma omp for
    for (size_t cell = 0; cell < size; ++cell) {
      for (size_t thread = 0; thread < threads; ++thread) out[cell] += copies[thread * stride + cell];
    }
  }
}

template <class Add>
void deposit(const double* columns, int particle, Add add) {
  const plasma::Stencil stencil(columns, particle);
#pragma GCC unroll 24
  for (int k = 0; k < plasma::shares; ++k) add(stencil.first + plasma::Stencil::step_to(k), stencil.share(k));
}

void particle_in_cell(const std::string& name) {
  if (!selected(name)) return;
  const std::vector<double> all = plasma::make_columns();
  const double* const columns = all.data();
  std::vector<double> out(plasma::sums), copies;
  const auto in_one_thread = [&] {
    for (int i = 0; i < plasma::particles; ++i)
      deposit(columns, i, [&](int cell, double share) { out[cell] += share; });
  };
  in_one_thread();
  const std::vector<double> wanted = out;

  const as::scatter_view<as::op::add, double> view(as::on_cpu{omp_get_max_threads()}, out.data(), out.size());
  const auto through_view = [&] {
#pragma omp parallel
    {
      const auto mine = view.access();
#pragma omp for
      for (int i = 0; i < plasma::particles; ++i)
        deposit(columns, i, [&](int cell, double share) { mine.update(cell, share); });
      view.flush(omp_get_thread_num(), omp_get_num_threads());
    }
  };
  const auto by_hand = [&] {
    with_copies(out, copies, [&](double* own) {
#pragma omp for
      for (int i = 0; i < plasma::particles; ++i)
        deposit(columns, i, [&](int cell, double share) { own[cell] += share; });
    });
  };
  constexpr double tolerance = 1e-10;
  measure(name, plasma::particles,
          {{"atomsmith", checked(out, wanted, tolerance, through_view)},
           {"private copies", checked(out, wanted, tolerance, by_hand), 0.9},
           {"one thread", checked(out, wanted, tolerance, in_one_thread), 1}},
          rounds);
}

void whole_array(const std::string& name, size_t size, size_t count) {
  if (!selected(name)) return;
  std::vector<u32> keys(count);
  std::vector<float> values(count), out(size), copies;
  for (size_t i = 0; i < count; ++i) {
    keys[i] = static_cast<u32>(scramble(i) % size);
    values[i] = static_cast<float>(scramble(~i) % 5) - 2;
  }
  const auto in_one_thread = [&] {
    for (size_t i = 0; i < count; ++i) out[keys[i]] += values[i];
  };
  in_one_thread();
  const std::vector<float> wanted = out;

  const auto ours = [&] {
    as::scatter_reduce<as::op::add>(as::on_cpu{omp_get_max_threads()}, out.data(), size, keys.data(),
                                    values.data(), count);
  };
  const auto by_hand = [&] {
    with_copies(out, copies, [&](float* own) {
#pragma omp for
      for (size_t i = 0; i < count; ++i) own[keys[i]] += values[i];
    });
  };
  // OpenMP's threads spin for a while after their work, on the cores that the next contender needs.
  const auto settled = [](std::function<double()> run) {
    return [run] {
      const double microseconds = run();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      return microseconds;
    };
  };
  measure(name, count,
          {{"atomsmith", checked(out, wanted, 0, ours)},
           {"private copies", settled(checked(out, wanted, 0, by_hand))},
           {"one thread", checked(out, wanted, 0, in_one_thread)}},
          rounds);
}

}  // namespace

void run_suite() {
  const std::string threads = " on " + std::to_string(omp_get_max_threads()) + " threads";
  particle_in_cell("particle-in-cell through scatter_view" + threads);
  for (const size_t size : {256, 1 << 16, 1 << 20, 1 << 24}) {
    whole_array("f32 scatter_reduce, " + std::to_string(size) + " keys" + threads, size, 1 << 24);
  }
  for (const size_t count : {1 << 16, 1 << 20}) {
    whole_array("f32 scatter_reduce, " + std::to_string(count) + " values, 1024 keys" + threads, 1024, count);
  }
}

}  // namespace bench
