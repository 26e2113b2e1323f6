// The price of reproducible sums: `exact_sum<float>` beside a float `atomicAdd` on the same addends.
// Reading the totals with `value()` is not timed.
#include <atomsmith/exact_sum.hpp>

#include <cmath>

#include "harness/persistent.cuh"

namespace bench {
namespace {

using Sum = as::exact_sum<float, as::thread_scope_device>;
constexpr u32 staged_cells = 256;

/// Addends have both signs and 24 significant bits, and span eight binades. A float rounds their sums,
/// but a double holds any sum of 4M of them exactly.
struct Addends : Rule<float> {
  __host__ __device__ static float operand(Draw draw) {
    const u64 random = draw.random();
    const auto magnitude = static_cast<i64>((random >> 40 | 1 << 23) << (random & 7));
    return static_cast<float>(random & 8 ? magnitude : -magnitude) * 0x1p-27f;
  }
};

struct Reference {
  double sum;
  double sum_of_magnitudes;
};

template <class... Options>
__global__ void add_directly(Sum* sums, const u32* keys, const float* addends) {
  const u32 i = thread_index();
  sums[keys[i]].add(addends[i], Options{}...);
}

using StagingGrid = Grid<>;

__global__ void __launch_bounds__(StagingGrid::threads)
    add_staged(Sum* sums, Quads<u32> keys, Quads<float> addends, u32 updates) {
  __shared__ Sum staged[staged_cells];
  for (u32 key = threadIdx.x; key < staged_cells; key += blockDim.x) staged[key].clear();
  __syncthreads();
  for_each_update<StagingGrid>(keys, addends, updates,
                               [&](u32 key, float addend) { staged[key].add(addend, as::scope::block); });
  __syncthreads();
  for (u32 key = threadIdx.x; key < staged_cells; key += blockDim.x) sums[key].add(staged[key]);
}

__global__ void count_inexact(const Sum* sums, const Reference* references, u64* count) {
  const u32 key = thread_index();
  if (sums[key].value() != static_cast<float>(references[key].sum)) atomicAdd(count, 1);
}

/// The bound is sixteen roundings of the largest possible partial sum. With 64K addends in a cell, that
/// is a sixteenth of an average one.
__global__ void count_inaccurate(const float* sums, const Reference* references, u64* count) {
  const u32 key = thread_index();
  const Reference reference = references[key];
  if (!(fabs(sums[key] - reference.sum) <= 0x1p-20 * reference.sum_of_magnitudes)) atomicAdd(count, 1);
}

/// The inputs of one pattern, and the contenders that run on them.
class Sums {
 public:
  explicit Sums(const Pattern& pattern) : cells_(pattern.cells()), updates_(pattern.updates) {
    const Keys keys = keys_of(pattern);
    keys_ = keys.on_device;
    addends_ = addend_buffer_.reserve_for<float>(updates_);
    exact_ = exact_buffer_.reserve_for<Sum>(cells_);
    rounded_ = rounded_buffer_.reserve_for<float>(cells_);
    detail::draw_operands<Addends><<<blocks_for(updates_), block_threads>>>(arrays().as<float>());

    std::vector<Reference> references(cells_);
    for (u32 i = 0; i < updates_; ++i) {
      const double addend = Addends::operand({i, 0});
      references[keys.on_host[i]].sum += addend;
      references[keys.on_host[i]].sum_of_magnitudes += std::abs(addend);
    }
    references_ = reference_buffer_.upload(references);
  }

  template <class... Options>
  double directly() const {
    return exactly(
        [&] { add_directly<Options...><<<blocks_for(updates_), block_threads>>>(exact_, keys_, addends_); });
  }

  double staged() const {
    return exactly([&] {
      add_staged<<<StagingGrid::blocks(), StagingGrid::threads>>>(exact_, {keys_}, {addends_}, updates_);
    });
  }

  double rounding(Kernel kernel) const {
    clear(rounded_, cells_);
    const double microseconds = time_on_device([&] { kernel.launch(arrays()); });
    require_none("sums are off by more than rounding", [&](u64* count) {
      count_inaccurate<<<blocks_for(cells_), block_threads>>>(rounded_, references_, count);
    });
    return microseconds;
  }

 private:
  Arrays arrays() const { return {rounded_, keys_, addends_, nullptr, cells_, updates_}; }

  double exactly(const std::function<void()>& launch) const {
    clear(exact_, cells_);
    const double microseconds = time_on_device(launch);
    require_none("sums are not correctly rounded", [&](u64* count) {
      count_inexact<<<blocks_for(cells_), block_threads>>>(exact_, references_, count);
    });
    return microseconds;
  }

  u32 cells_, updates_;
  Buffer addend_buffer_, exact_buffer_, rounded_buffer_, reference_buffer_;
  const u32* keys_;
  float* addends_;
  Sum* exact_;
  float* rounded_;
  Reference* references_;
};

void compare_sums(const std::string& title, const Pattern& pattern, double (Sums::*ours)() const,
                  double target) {
  const std::string name = title + ", " + pattern.name;
  if (!selected(name)) return;
  const Sums sums(pattern);
  measure(
      name, pattern.updates,
      {{"atomsmith", [&] { return (sums.*ours)(); }},
       {"atomicAdd", [&] { return sums.rounding(in_global<AtomicAdd, float>); }, target, "one per thread"},
       {"atomicAdd", [&] { return sums.rounding(on_persistent_grid<AtomicAdd, float>); }, target,
        "persistent grid"}});
}

}  // namespace

void run_suite() {
  constexpr double six_times_the_time = 1.0 / 6;
  const Pattern spread = random_among(mega);
  const Pattern crowded = random_among(staged_cells);
  compare_sums("exact_sum<float>", spread, &Sums::directly<>, six_times_the_time);
  compare_sums("exact_sum<float>, contended", spread, &Sums::directly<contended>, six_times_the_time);
  compare_sums("exact_sum<float>", crowded, &Sums::directly<>, six_times_the_time);
  compare_sums("exact_sum<float>, contended", crowded, &Sums::directly<contended>, 1);
  compare_sums("exact_sum<float>, staged in shared memory", crowded, &Sums::staged, 1);
}

}  // namespace bench
