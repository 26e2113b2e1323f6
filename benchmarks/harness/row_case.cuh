// A case of whole rows on the GPU: `out[keys[i]] += weights[i] * values[sources[i]]`.
#pragma once

#include <cuda_bf16.h>

#include <numeric>
#include <vector>

#include "device.cuh"
#include "patterns.hpp"

namespace bench {

/// Without a gather, `sources` and `weights` are null.
template <class T>
struct Rows {
  T* out;
  const u32 *keys, *sources;
  const T *weights, *values;
  u32 size, count, width;

  __host__ __device__ u32 cells() const { return size * width; }
  u32 value_rows() const { return sources != nullptr ? size : count; }
};

/// The positions of the keys in their sorted order, and where each row's start, as a CSR matrix has them.
struct Grouping {
  std::vector<u32> offsets, order;

  Grouping(const std::vector<u32>& keys, u32 size) : offsets(size + 1), order(keys.size()) {
    for (const u32 key : keys) ++offsets[key];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    for (auto position = static_cast<u32>(keys.size()); position-- > 0;)
      order[--offsets[keys[position]]] = position;
  }

  std::vector<u32> of(const std::vector<u32>& items) const {
    std::vector<u32> grouped;
    for (const u32 position : order) grouped.push_back(items[position]);
    return grouped;
  }
};

namespace detail {

template <class T>
__global__ void draw_steps(T* items, u32 count) {
  if (thread_index() < count) items[thread_index()] = T(1 + float(Draw{thread_index(), count}.random() % 4));
}

template <class T>
__global__ void sum_plainly(Rows<T> rows, float* sums) {
  const u32 term = thread_index() / rows.width, column = thread_index() % rows.width;
  if (term >= rows.count) return;
  const u32 source = rows.sources != nullptr ? rows.sources[term] : term;
  const float weight = rows.weights != nullptr ? float(rows.weights[term]) : 1.F;
  atomicAdd(sums + rows.keys[term] * rows.width + column,
            weight * float(rows.values[source * rows.width + column]));
}

template <class T>
__global__ void count_wrong_sums(Rows<T> rows, const float* sums, u64* count) {
  const u32 cell = thread_index();
  if (cell < rows.cells() && float(rows.out[cell]) != float(T(sums[cell]))) atomicAdd(count, 1);
}

}  // namespace detail

/// The values and weights are 1 to 4, so every sum is exact in a `float`. One case lives at a time.
template <class T>
class RowCase {
 public:
  std::vector<u32> keys, sources;
  Rows<T> rows;

  /// The sources of a gather are spread as the keys are.
  RowCase(const Pattern& pattern, u32 width, bool is_sorted, bool gathers) {
    static Buffer out, key_buffer, source_buffer, weights, values, sums;
    const u32* const drawn = keys_of(pattern).on_host;
    keys.assign(drawn, drawn + pattern.updates);
    if (gathers) sources.assign(keys.rbegin(), keys.rend());
    if (is_sorted) {
      const Grouping grouping(keys, pattern.addresses);
      keys = grouping.of(keys);
      if (gathers) sources = grouping.of(sources);
    }
    const auto steps = [](Buffer& buffer, u32 count) {
      T* const items = buffer.reserve_for<T>(count);
      detail::draw_steps<<<blocks_for(count), block_threads>>>(items, count);
      return items;
    };
    rows = {out.reserve_for<T>(pattern.addresses * width),
            key_buffer.upload(keys),
            gathers ? source_buffer.upload(sources) : nullptr,
            gathers ? steps(weights, pattern.updates) : nullptr,
            steps(values, (gathers ? pattern.addresses : pattern.updates) * width),
            pattern.addresses,
            pattern.updates,
            width};
    sums_ = sums.zeros<float>(rows.cells());
    detail::sum_plainly<<<blocks_for(std::size_t{rows.count} * width), block_threads>>>(rows, sums_);
  }

  /// `launch` adds into an output of zeros.
  std::function<double()> timed(std::function<void()> launch, bool is_checked = true) const {
    return [this, launch, is_checked] {
      clear(rows.out, rows.cells());
      const double microseconds = time_on_device(launch);
      const u64 wrong = tally_on_device([&](u64* count) {
        detail::count_wrong_sums<<<blocks_for(rows.cells()), block_threads>>>(rows, sums_, count);
      });
      if (is_checked && wrong != 0)
        throw WrongResult(std::to_string(wrong) + " cells differ from their sums");
      return microseconds;
    };
  }

 private:
  float* sums_;
};

}  // namespace bench
