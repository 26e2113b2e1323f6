// `scatter_view` and `scatter_reduce` on a CPU, beside one thread and beside OpenMP by hand.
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

struct Term {
  u32 key;
  float value;
};

/// Each thread owns a range of the keys. In each round it deals a stretch of terms to their owners' boxes.
void deal_to_owners(std::vector<float>& out, const u32* keys, const float* values, size_t count,
                    std::vector<Term>& boxes) {
  constexpr size_t stretch = 32'768, box = stretch + 24, ahead = 24;
  const auto threads = static_cast<size_t>(omp_get_max_threads());
  const size_t scale = (threads << 32) / out.size();
  boxes.resize(threads * threads * box);
  std::vector<Term*> ends(threads * threads);
#pragma omp parallel
  {
    const auto self = static_cast<size_t>(omp_get_thread_num());
    std::vector<Term*> next(threads);
    float* const cells = out.data();
    for (size_t round = 0; round < count; round += threads * stretch) {
      for (size_t owner = 0; owner < threads; ++owner) next[owner] = &boxes[(self * threads + owner) * box];
      for (size_t i = round + self * stretch, end = std::min(i + stretch, count); i < end; ++i) {
        Term* const place = next[keys[i] * scale >> 32]++;
        __builtin_prefetch(place + 16, 1);
        *place = {keys[i], values[i]};
      }
      std::copy(next.begin(), next.end(), &ends[self * threads]);
#pragma omp barrier
      for (size_t number = self; number < ends.size(); number += threads) {
        for (const Term *term = &boxes[number * box], *end = ends[number]; term < end; ++term) {
          __builtin_prefetch(term + 128);
          __builtin_prefetch(cells + std::min(term + ahead, end - 1)->key, 1);
          cells[term->key] += term->value;
        }
      }
#pragma omp barrier
    }
  }
}

void add_row(float* __restrict to, const float* __restrict from, size_t width) {
#pragma omp simd
  for (size_t column = 0; column < width; ++column) to[column] += from[column];
}

/// Each thread reads all keys, and adds the rows of its own range.
void rows_by_owners(std::vector<float>& out, const std::vector<u32>& keys, const float* values,
                    size_t width) {
#pragma omp parallel
  {
    const auto self = static_cast<size_t>(omp_get_thread_num());
    const size_t share = out.size() / width / static_cast<size_t>(omp_get_num_threads()) + 1;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (keys[i] - self * share < share) add_row(&out[keys[i] * width], values + i * width, width);
    }
  }
}

void whole_array(const std::string& name, size_t size, size_t count, size_t width = 1) {
  if (!selected(name)) return;
  std::vector<u32> keys(count);
  std::vector<float> values(count * width), out(size * width), copies;
  std::vector<Term> boxes;
  for (size_t i = 0; i < count; ++i) keys[i] = static_cast<u32>(scramble(i) % size);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(scramble(~i) % 5) - 2;
  const auto add_term = [&](float* cells, size_t i) {
    add_row(cells + keys[i] * width, &values[i * width], width);
  };
  const auto in_one_thread = [&] {
    if (width == 1) {
      for (size_t i = 0; i < count; ++i) out[keys[i]] += values[i];
    } else {
      for (size_t i = 0; i < count; ++i) add_term(out.data(), i);
    }
  };
  in_one_thread();
  const std::vector<float> wanted = out;

  const auto ours = [&] {
    const auto call = [&](auto... options) {
      as::scatter_reduce<as::op::add>(as::on_cpu{omp_get_max_threads()}, out.data(), size, keys.data(),
                                      values.data(), count, options...);
    };
    if (width == 1)
      call();
    else
      call(as::row_width{width});
  };
  const auto in_copies = [&] {
    with_copies(out, copies, [&](float* own) {
      if (width == 1) {
#pragma omp for
        for (size_t i = 0; i < count; ++i) own[keys[i]] += values[i];
      } else {
#pragma omp for
        for (size_t i = 0; i < count; ++i) add_term(own, i);
      }
    });
  };
  const auto by_owners = [&] {
    if (width == 1)
      deal_to_owners(out, keys.data(), values.data(), count, boxes);
    else
      rows_by_owners(out, keys, values.data(), width);
  };
  // Each contender's threads spin for a while after its work. A first run wakes them, and a pause lets them
  // sleep.
  const auto settled = [&](auto work) {
    return [run = checked(out, wanted, 0, work), is_short = values.size() < 1 << 22] {
      if (is_short) run();
      const double microseconds = run();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      return microseconds;
    };
  };
  std::vector<Contender> contenders{{"atomsmith", settled(ours)},
                                    {"by hand", settled(by_owners), 0.85, "an owner for each cell"}};
  // Larger copies take ten times as long as the owners do.
  if (out.size() <= 1 << 22) contenders.push_back({"by hand", settled(in_copies), 0.85, "private copies"});
  if (out.size() <= 1 << 16) contenders.push_back({"one thread", checked(out, wanted, 0, in_one_thread)});
  measure(name, count * width, contenders, 5);
}

}  // namespace

void run_suite() {
  const std::string threads = " on " + std::to_string(omp_get_max_threads()) + " threads";
  particle_in_cell("particle-in-cell through scatter_view" + threads);
  for (const size_t size : {256, 1 << 16, 1 << 20, 1 << 22, 1 << 24}) {
    whole_array("f32 scatter_reduce, " + std::to_string(size) + " keys" + threads, size, 1 << 24);
  }
  for (const size_t count : {1 << 16, 1 << 20}) {
    whole_array("f32 scatter_reduce, " + std::to_string(count) + " values, 1024 keys" + threads, 1024, count);
  }
  for (const size_t size : {256, 1 << 14, 1 << 18}) {
    whole_array("f32 scatter_reduce, rows of 64 into " + std::to_string(size) + threads, size, 1 << 18, 64);
  }
}

}  // namespace bench
