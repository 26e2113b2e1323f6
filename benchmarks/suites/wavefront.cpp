// How many instructions one wavefront of gfx942 executes for an update, on the emulator of tests/emulator. A
// count is not a time: it says nothing of what the saved atomics would have cost.
#include <hip/hip_runtime.h>

#include <array>
#include <atomsmith/atomic.hpp>
#include <atomsmith/row.hpp>
#include <random>
#include <string>
#include <vector>

#include "emulator.hpp"
#include "harness/measure.hpp"

namespace as = atomsmith;

namespace {

constexpr int lanes = 64, cell_count = 1 << 15;
using Keys = std::array<int, lanes>;
template <class T>
using Kernel = void (*)(const int*, const T*, T*);

/// Defines a kernel, in which each lane has a `key` and a `value`.
#define KERNEL(name, ...)                                                                     \
  template <class T>                                                                          \
  __global__ void __launch_bounds__(lanes) name(const int* keys, const T* values, T* cells) { \
    [[maybe_unused]] const int key = keys[threadIdx.x];                                       \
    [[maybe_unused]] const T value = values[threadIdx.x];                                     \
    __VA_ARGS__;                                                                              \
  }

KERNEL(our_add, as::reduce_add(cells + key, value))
KERNEL(their_add, atomicAdd(cells + key, value))
KERNEL(our_add_by_some, if (threadIdx.x % 8 != 0) as::reduce_add(cells + key, value))
KERNEL(their_add_by_some, if (threadIdx.x % 8 != 0) atomicAdd(cells + key, value))
KERNEL(our_count, as::reduce_add(cells, 1))
KERNEL(their_count, atomicAdd(cells, 1))
KERNEL(our_row, const T row[] = {value, value, value}; as::reduce_row<as::op::add>(cells + 3 * key, row))
KERNEL(their_row, for (int k = 0; k < 3; ++k) atomicAdd(cells + 3 * key + k, value))

void check(hipError_t status) {
  if (status != hipSuccess) throw bench::WrongResult(hipGetErrorString(status) + emulator::take_fault());
}

template <class T>
class OnDevice {
 public:
  OnDevice(const T* items, std::size_t count) {
    check(hipMalloc(&items_, count * sizeof(T)));
    check(hipMemcpy(items_, items, count * sizeof(T), hipMemcpyDefault));
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { static_cast<void>(hipFree(items_)); }
  T* get() const { return items_; }

 private:
  T* items_ = nullptr;
};

template <class T>
struct Outcome {
  double instructions;
  std::vector<T> cells;
};

/// The values are small whole numbers, so any order gives the same sums.
template <class T>
Outcome<T> run(Kernel<T> kernel, const Keys& keys) {
  std::array<T, lanes> values;
  for (int lane = 0; lane < lanes; ++lane) values[lane] = static_cast<T>(1 + lane * lane);
  std::vector<T> cells(cell_count);
  const OnDevice<int> its_keys(keys.data(), lanes);
  const OnDevice<T> its_values(values.data(), lanes), its_cells(cells.data(), cell_count);
  emulator::take_counts();
  kernel<<<1, lanes>>>(its_keys.get(), its_values.get(), its_cells.get());
  check(hipDeviceSynchronize());
  const auto instructions = static_cast<double>(emulator::take_counts().instructions);
  check(hipMemcpy(cells.data(), its_cells.get(), cell_count * sizeof(T), hipMemcpyDefault));
  return {instructions, cells};
}

/// The target is to take no more than `budget` instructions.
template <class T>
void compare(const std::string& name, Kernel<T> ours, Kernel<T> theirs, const Keys& keys, double budget) {
  if (!bench::selected(name)) return;
  const Outcome<T> baseline = run(theirs, keys);
  const auto count_ours = [&] {
    const Outcome<T> outcome = run(ours, keys);
    if (outcome.cells != baseline.cells) throw bench::WrongResult("the sums differ from those of atomicAdd");
    return outcome.instructions;
  };
  bench::measure(name + ": instructions", lanes,
                 {{"atomsmith", count_ours},
                  {"atomicAdd", [&] { return baseline.instructions; }, baseline.instructions / budget}});
}

/// Neighbouring keys lie in different cache lines.
template <class KeyOf>
Keys keys_by(KeyOf key_of) {
  Keys keys;
  for (int lane = 0; lane < lanes; ++lane) keys[lane] = 100 * static_cast<int>(key_of(lane));
  return keys;
}

const Keys all_differ = keys_by([](int lane) { return lane; });

template <class T>
void sweep(const std::string& type) {
  const auto add = [&](const std::string& pattern, const Keys& keys, double budget = 200) {
    compare<T>(type + " reduce_add, " + pattern, our_add<T>, their_add<T>, keys, budget);
    compare<T>(type + " reduce_add by 56 lanes, " + pattern, our_add_by_some<T>, their_add_by_some<T>, keys,
               200);
  };
  add("all addresses differ", all_differ, 30);
  add("one address", Keys{}, 70);
  std::mt19937 random(1);
  for (const int n : {2, 3, 4, 5, 8, 16, 32, 63}) {
    const std::string count = std::to_string(n);
    add("sweep, " + count + " keys in turn", keys_by([&](int lane) { return lane % n; }));
    add("sweep, runs of " + count, keys_by([&](int lane) { return lane / n; }));
    add("sweep, " + count + " random keys", keys_by([&](int) { return random() % n; }));
    add("sweep, " + count + " lanes share a key",
        keys_by([&](int lane) { return (lane + 33) * 21 % lanes < n ? lanes : lane; }));
  }
}

}  // namespace

void bench::run_suite() {
  sweep<int>("i32");
  sweep<float>("f32");
  compare<int>("i32 counter", our_count<int>, their_count<int>, Keys{}, 30);
  compare<int>("i32 row of 3, all keys differ", our_row<int>, their_row<int>, all_differ, 60);
}
