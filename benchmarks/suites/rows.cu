// `reduce_row` beside one atomic for each value, from rows that never meet to rows that all do.
#include <atomsmith/row.hpp>

#include "harness/device.cuh"

namespace bench {
namespace {

namespace as = atomsmith;

constexpr unsigned threads = 1 << 21;

/// Thread `i` takes row `i / run`, or a random one for each run.
struct Keys {
  std::string name() const {
    return (scattered ? "random" : "sorted") + std::string(" among ") + std::to_string(rows) + ", runs of " +
           std::to_string(run);
  }

  unsigned rows, run;
  bool scattered;
};

__global__ void draw_keys(Keys pattern, unsigned* keys) {
  const unsigned run = thread_index() / pattern.run;
  keys[thread_index()] = (pattern.scattered ? mix(run) : run) % pattern.rows;
}

/// Small whole numbers, which floats add exactly in any order.
template <class T>
__device__ T value_for(int k) {
  return static_cast<T>(mix(thread_index()) >> k & 7);
}

/// A row's cells are side by side, or each in a plane of its own.
enum class Layout { adjacent, planes };

template <Layout layout, int Count, class T>
__device__ T* cell(T* out, unsigned rows, unsigned key, int k) {
  return layout == Layout::adjacent ? out + key * Count + k : out + k * rows + key;
}

template <class Op, class T, int Count, Layout layout>
__global__ void as_row(T* out, unsigned rows, const unsigned* keys) {
  const unsigned key = keys[thread_index()];
  T values[Count];
#pragma unroll
  for (int k = 0; k < Count; ++k) values[k] = value_for<T>(k);
  if constexpr (layout == Layout::adjacent)
    as::reduce_row<Op>(out + key * Count, values);
  else
    as::reduce_row<Op>([=](int k) { return cell<layout, Count>(out, rows, key, k); }, values, as::key(key));
}

template <class Op, class T, int Count, Layout layout>
__global__ void one_by_one(T* out, unsigned rows, const unsigned* keys) {
  const unsigned key = keys[thread_index()];
#pragma unroll
  for (int k = 0; k < Count; ++k) {
    if constexpr (std::is_same_v<Op, as::op::add>)
      atomicAdd(cell<layout, Count>(out, rows, key, k), value_for<T>(k));
    else
      atomicMax(cell<layout, Count>(out, rows, key, k), value_for<T>(k));
  }
}

template <class Op, class T, int Count, Layout layout>
void sweep(const std::string& title) {
  static Buffer key_buffer, out_buffer, reference_buffer;
  constexpr unsigned many = 1 << 18;
  const Keys patterns[] = {{many, 1, false}, {many, 1, true}, {many, 2, true},  {many, 3, true},
                           {many, 4, true},  {many, 7, true}, {many, 20, true}, {many, 1000, true},
                           {256, 1, true},   {16, 1, true},   {3, 1, true}};
  for (const Keys& pattern : patterns) {
    const std::string name = "reduce_row, " + title + ", " + pattern.name();
    if (!selected(name)) continue;
    const unsigned size = pattern.rows * Count;
    unsigned* const keys = key_buffer.reserve_for<unsigned>(threads);
    T *const out = out_buffer.reserve_for<T>(size), *const reference = reference_buffer.reserve_for<T>(size);
    draw_keys<<<blocks_for(threads), block_threads>>>(pattern, keys);
    const auto time = [&](auto kernel, T* cells) {
      clear(cells, size);
      return time_on_device(
          [&] { kernel<<<blocks_for(threads), block_threads>>>(cells, pattern.rows, keys); });
    };
    const auto checked = [&](auto kernel) {
      const double microseconds = time(kernel, out);
      require_close(out, reference, size);
      return microseconds;
    };
    time(one_by_one<Op, T, Count, layout>, reference);
    measure(name, std::size_t{threads} * Count,
            {{"atomsmith", [&] { return checked(as_row<Op, T, Count, layout>); }},
             {"an atomic for each value", [&] { return checked(one_by_one<Op, T, Count, layout>); }, 0.9}});
  }
}

}  // namespace

void run_suite() {
  sweep<as::op::add, float, 3, Layout::adjacent>("add of 3 f32");
  sweep<as::op::add, float, 8, Layout::adjacent>("add of 8 f32");
  sweep<as::op::add, unsigned, 2, Layout::adjacent>("add of 2 u32");
  sweep<as::op::add, double, 6, Layout::adjacent>("add of 6 f64");
  sweep<as::op::add, unsigned, 2, Layout::planes>("add of 2 u32 in planes");
  sweep<as::op::add, double, 12, Layout::planes>("add of 12 f64 in planes");
  sweep<as::op::max, int, 6, Layout::adjacent>("max of 6 i32");
}

}  // namespace bench
