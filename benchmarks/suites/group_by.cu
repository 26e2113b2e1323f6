// Several results for each key: a hash group-by and bounding boxes by field, and a log-sum-exp.
#include <cmath>
#include <random>

#include "../../tests/structs/library.hpp"
#include "harness/device.cuh"
#include "harness/patterns.hpp"

namespace bench {
namespace {

using shapes::Box;
using shapes::Group;
namespace as = records;

constexpr u32 rows = default_updates;
/// The hand-written table fills a multiprocessor. A combiner runs as in the other suites, with room for 40
/// registers.
constexpr u32 threads = 1024, combiner_threads = 512, combiner_blocks = 3;

/// Whole numbers, so that sums are exact in any order.
template <class T>
std::vector<T> draw_values(u32 count, int largest) {
  std::minstd_rand random(1);
  std::vector<T> values(count);
  for (T& value : values) value = T(int(random() % (2 * largest + 1)) - largest);
  return values;
}

// ---- SELECT key, sum(value), min(value), count(*) GROUP BY key ----

constexpr u32 capacity = 2 * mega;
/// Keys are its multiples. Zero marks an empty place.
constexpr u64 key_step = 1000000007;

struct Input {
  const u64* keys;
  const double* values;
};

/// atomsmith fills `groups`, and the baselines the three columns.
struct HashTable {
  u64* keys;
  Group* groups;
  double *sums, *minima;
  u32* counts;
};

__device__ u32 hash(u64 key) {
  key *= 0x9E3779B97F4A7C15;
  return (key ^ key >> 29) * 0xBF58476D1CE4E5B9 >> 32;
}

/// All contenders find a key's place in this way.
__device__ u32 insert(u64* keys, u64 key) {
  for (u32 place = hash(key) % capacity;; place = (place + 1) % capacity) {
    u64 seen = keys[place];
    if (seen == 0) seen = atomicCAS(keys + place, 0, key);
    if (seen == 0 || seen == key) return place;
  }
}

template <u32 Threads, u32 Blocks>
__global__ void __launch_bounds__(Threads, Blocks) group_through_combiner(Input input, HashTable table) {
  using Combiner = as::block_combiner<as::op::tally, Group>;
  __shared__ Combiner::storage storage;
  Combiner groups(storage, table.groups);
  for (u32 row = thread_index(); row < rows; row += gridDim.x * Threads) {
    const double value = input.values[row];
    const u32 place = insert(table.keys, input.keys[row]);
    __syncwarp();
    groups.update(place, {value, value, 1});
  }
  groups.flush();
}

__device__ void read_and_swap_min(double* cell, double value) {
  u64* const word = reinterpret_cast<u64*>(cell);
  for (u64 old = *word; value < __longlong_as_double(old);) {
    const u64 seen = atomicCAS(word, old, __double_as_longlong(value));
    if (seen == old) break;
    old = seen;
  }
}

__device__ void update_columns(HashTable table, u64 key, Group group) {
  const u32 place = insert(table.keys, key);
  atomicAdd(table.sums + place, group.sum);
  read_and_swap_min(table.minima + place, group.min);
  atomicAdd(table.counts + place, group.count);
}

__global__ void group_with_atomics(Input input, HashTable table) {
  const double value = input.values[thread_index()];
  update_columns(table, input.keys[thread_index()], {value, value, 1});
}

/// Each block has a hash table of the real keys, so a row that finds its key there never probes the global
/// one.
__global__ void __launch_bounds__(threads, 2) group_by_hand(Input input, HashTable table) {
  __shared__ u64 keys[threads];
  __shared__ double sums[threads], minima[threads];
  __shared__ u32 counts[threads];
  const u32 own = threadIdx.x;
  keys[own] = 0;
  sums[own] = 0;
  minima[own] = INFINITY;
  counts[own] = 0;
  __syncthreads();
  for (int row = thread_index(); row < rows; row += gridDim.x * threads) {
    const u64 key = input.keys[row];
    const double value = input.values[row];
    int found = -1;
    for (u32 slot = hash(key) >> 22, probes = 0; probes < 3; ++probes, slot = (slot + 1) % threads) {
      u64 seen = static_cast<volatile u64*>(keys)[slot];
      if (seen == 0) seen = atomicCAS(keys + slot, 0, key);
      if (seen == 0 || seen == key) {
        found = slot;
        break;
      }
    }
    __syncwarp();
    if (found >= 0) {
      atomicAdd(sums + found, value);
      read_and_swap_min(minima + found, value);
      atomicAdd(counts + found, 1);
    } else {
      update_columns(table, key, {value, value, 1});
    }
    __syncwarp();
  }
  __syncthreads();
  if (keys[own] != 0) update_columns(table, keys[own], {sums[own], minima[own], counts[own]});
}

/// Adds up the rows of the groups that are right.
__global__ void count_right_rows(HashTable table, bool in_columns, const Group* wanted, u64* total) {
  const u32 place = thread_index();
  if (table.keys[place] == 0) return;
  const Group got =
      in_columns ? Group{table.sums[place], table.minima[place], table.counts[place]} : table.groups[place];
  const Group right = wanted[table.keys[place] / key_step - 1];
  if (got.sum == right.sum && got.min == right.min && got.count == right.count)
    atomicAdd(total, u64{got.count});
}

void group_by(const Pattern& pattern, double target = no_target) {
  const std::string name = "group-by with sum, min and count: " + pattern.name;
  if (!selected(name)) return;

  const u32* const ranks = keys_of(pattern).on_host;
  const std::vector<double> values = draw_values<double>(rows, 1000000);
  constexpr Group empty{0, INFINITY, 0};
  std::vector<u64> keys(rows);
  std::vector<Group> wanted(pattern.cells(), empty);
  for (u32 row = 0; row < rows; ++row) {
    keys[row] = (ranks[row] + 1) * key_step;
    Group& group = wanted[ranks[row]];
    group = {group.sum + values[row], std::min(group.min, values[row]), group.count + 1};
  }

  Buffer memory[8];
  const Input input{memory[0].upload(keys), memory[1].upload(values)};
  const Group* const answers = memory[2].upload(wanted);
  const HashTable table{memory[3].reserve_for<u64>(capacity), memory[4].reserve_for<Group>(capacity),
                        memory[5].reserve_for<double>(capacity), memory[6].reserve_for<double>(capacity),
                        memory[7].reserve_for<u32>(capacity)};
  const auto checked = [=](void (*kernel)(Input, HashTable), bool in_columns, u32 blocks, u32 block_size) {
    return [=] {
      fill(table.keys, capacity, u64{0});
      if (in_columns) {
        fill(table.sums, capacity, empty.sum);
        fill(table.minima, capacity, empty.min);
        fill(table.counts, capacity, empty.count);
      } else {
        fill(table.groups, capacity, empty);
      }
      const double microseconds = time_on_device([&] { kernel<<<blocks, block_size>>>(input, table); });
      const u64 right = tally_on_device([&](u64* total) {
        count_right_rows<<<blocks_for(capacity), block_threads>>>(table, in_columns, answers, total);
      });
      if (right != rows) throw WrongResult("a group is wrong or missing");
      return microseconds;
    };
  };
  measure(name, rows,
          {{"atomsmith", checked(group_through_combiner<combiner_threads, combiner_blocks>, false,
                                 combiner_blocks * multiprocessors(), combiner_threads)},
           {"atomsmith in blocks of 1,024",
            checked(group_through_combiner<threads, 2>, false, 2 * multiprocessors(), threads)},
           {"by hand", checked(group_by_hand, true, 2 * multiprocessors(), threads), target},
           {"atomicAdd", checked(group_with_atomics, true, blocks_for(rows), block_threads)}});
}

// ---- The bounding box of each key's points ----

struct Points {
  const u32* keys;
  /// Three for each point.
  const float* coordinates;
};

template <bool Locks>
__global__ void enclose_points(Points points, Box* boxes, as::lock_table_ref locks) {
  const float* const at = points.coordinates + 3 * thread_index();
  const Box point{{at[0], at[1], at[2]}, {at[0], at[1], at[2]}};
  Box& box = boxes[points.keys[thread_index()]];
  if constexpr (Locks) {
    as::atomic_ref<Box, as::thread_scope_device>(box, locks).reduce_enclose(point);
  } else {
    as::reduce_enclose(&box, point);
  }
}

void bounding_boxes(const Pattern& pattern) {
  const std::string name = "bounding boxes by field: " + pattern.name;
  if (!selected(name)) return;

  const Keys keys = keys_of(pattern);
  const u32 count = pattern.cells();
  const std::vector<float> coordinates = draw_values<float>(3 * pattern.updates, 1000000);
  constexpr Box empty{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  std::vector<Box> wanted(count, empty);
  for (u32 i = 0; i < coordinates.size(); ++i) {
    Box& box = wanted[keys.on_host[i / 3]];
    box.low[i % 3] = std::min(box.low[i % 3], coordinates[i]);
    box.high[i % 3] = std::max(box.high[i % 3], coordinates[i]);
  }

  Buffer memory[4];
  const Points points{keys.on_device, memory[0].upload(coordinates)};
  const Box* const answers = memory[1].upload(wanted);
  Box* const boxes = memory[2].reserve_for<Box>(count);
  const as::lock_table_ref locks(memory[3].upload(std::vector<u32>(64 * kilo)), 64 * kilo);
  const auto checked = [=](void (*kernel)(Points, Box*, as::lock_table_ref)) {
    return [=] {
      fill(boxes, count, empty);
      const double microseconds = time_on_device(
          [&] { kernel<<<blocks_for(pattern.updates), block_threads>>>(points, boxes, locks); });
      require_close(boxes->low, answers->low, 6 * count);
      return microseconds;
    };
  };
  measure(name, pattern.updates,
          {{"atomsmith", checked(enclose_points<false>)}, {"lock table", checked(enclose_points<true>)}});
}

// ---- log(sum(exp(value))) for each key ----

struct Scores {
  const u32* keys;
  const float* values;
  u32 groups;
};

/// Eight copies of each of 1,024 groups.
constexpr u32 table_bytes = 32 * kilo;

/// Reduces `term(key, value)` of every row into `out`.
template <class Op, class Term>
__global__ void __launch_bounds__(combiner_threads, combiner_blocks)
    combine_scores(Scores scores, float* out, Term term) {
  __shared__ uint4 memory[table_bytes / sizeof(uint4)];
  as::block_combiner<Op, float, as::dynamic_slots> totals(memory, table_bytes, out, scores.groups);
  for (u32 row = thread_index(); row < rows; row += gridDim.x * combiner_threads) {
    const u32 key = scores.keys[row];
    totals.update(key, term(key, scores.values[row]));
  }
  totals.flush();
}

template <class Op, class Term>
__global__ void reduce_scores(Scores scores, float* out, Term term) {
  const u32 key = scores.keys[thread_index()];
  as::reduce_op<Op>(out + key, term(key, scores.values[thread_index()]));
}

struct Value {
  __device__ float operator()(u32, float value) const { return value; }
};

struct ShiftedExp {
  const float* maxima;
  __device__ float operator()(u32 key, float value) const { return expf(value - maxima[key]); }
};

__global__ void add_logarithms(float* maxima, const float* sums, u32 groups) {
  if (thread_index() < groups) maxima[thread_index()] += logf(sums[thread_index()]);
}

void log_sum_exp(const Pattern& pattern) {
  const std::string name = "f32 log_add_exp through block_combiner: " + pattern.name;
  if (!selected(name)) return;

  const Keys keys = keys_of(pattern);
  const u32 groups = pattern.cells();
  std::vector<float> values = draw_values<float>(rows, 1000);
  std::vector<double> totals(groups);
  for (u32 row = 0; row < rows; ++row) totals[keys.on_host[row]] += std::exp(double(values[row] /= 100));
  std::vector<float> wanted(groups);
  for (u32 key = 0; key < groups; ++key) wanted[key] = float(std::log(totals[key]));

  Buffer memory[4];
  const Scores scores{keys.on_device, memory[0].upload(values), groups};
  const float* const answers = memory[1].upload(wanted);
  float *const out = memory[2].reserve_for<float>(groups), *const sums = memory[3].reserve_for<float>(groups);
  const u32 blocks = combiner_blocks * multiprocessors();
  const auto checked = [=](auto passes) {
    return [=] {
      fill(out, groups, -INFINITY);
      fill(sums, groups, 0.0F);
      const double microseconds = time_on_device(passes);
      require_close(out, answers, groups, 1e-3F);
      return microseconds;
    };
  };
  const auto one_pass = [=] {
    combine_scores<as::op::log_add_exp><<<blocks, combiner_threads>>>(scores, out, Value{});
  };
  const auto two_passes = [=] {
    combine_scores<as::op::max><<<blocks, combiner_threads>>>(scores, out, Value{});
    combine_scores<as::op::add><<<blocks, combiner_threads>>>(scores, sums, ShiftedExp{out});
    add_logarithms<<<blocks_for(groups), block_threads>>>(out, sums, groups);
  };
  const auto two_direct_passes = [=] {
    reduce_scores<as::op::max><<<blocks_for(rows), block_threads>>>(scores, out, Value{});
    reduce_scores<as::op::add><<<blocks_for(rows), block_threads>>>(scores, sums, ShiftedExp{out});
    add_logarithms<<<blocks_for(groups), block_threads>>>(out, sums, groups);
  };
  measure(name, rows,
          {{"atomsmith", checked(one_pass)},
           {"two passes of atomics", checked(two_direct_passes)},
           {"two passes through combiners", checked(two_passes)}});
}

}  // namespace

void run_suite() {
  group_by(random_among(100), within_percent(25));
  group_by(zipf_over(mega));
  group_by(random_among(mega));
  bounding_boxes(random_among(4 * kilo, 4 * mega));
  log_sum_exp(random_among(kilo));
}

}  // namespace bench
