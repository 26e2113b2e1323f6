// The host back end beside `std::atomic_ref`.
#include <atomsmith/atomic.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <latch>
#include <thread>

#include "harness/measure.hpp"
#include "harness/rules.hpp"

namespace bench {
namespace {

namespace as = atomsmith;
using Clock = std::chrono::steady_clock;

constexpr u32 updates = 1U << 20;
/// A CPU's times scatter far more than a GPU's.
constexpr int rounds = 25;
constexpr auto relaxed = std::memory_order_relaxed;

struct Crowd {
  const char* name;
  u32 threads;
  u32 addresses;
};

template <class R>
class Workload {
 public:
  using T = typename R::Value;

  explicit Workload(const Crowd& crowd) : threads_(crowd.threads), expected_(crowd.addresses, R::initial()) {
    for (u32 i = 0; i < updates; ++i) {
      const u32 key = keys_[i] = static_cast<u32>(scramble(i) % crowd.addresses);
      operands_[i] = R::operand({i, 0});
      expected_[key] = R::apply(expected_[key], operands_[i]);
    }
  }

  /// The time from the first thread's start to the last one's end.
  template <class Update>
  double run(Update update) {
    cells_.assign(expected_.size(), R::initial());
    std::vector<Clock::time_point> starts(threads_), ends(threads_);
    std::latch ready(threads_);
    std::vector<std::jthread> workers;
    for (u32 t = 0; t < threads_; ++t) {
      workers.emplace_back([&, t] {
        ready.count_down();
        while (!ready.try_wait()) std::this_thread::yield();
        starts[t] = Clock::now();
        apply_share(update, updates / threads_ * t, updates / threads_ * (t + 1));
        ends[t] = Clock::now();
      });
    }
    workers.clear();
    if (cells_ != expected_) throw WrongResult("the cells differ from the serial result");
    return std::chrono::duration<double, std::micro>(std::ranges::max(ends) - std::ranges::min(starts))
        .count();
  }

 private:
  template <class Update>
  void apply_share(Update update, u32 first, u32 last) {
    T* cells = cells_.data();
    const u32* keys = keys_.data();
    const T* operands = operands_.data();
    T* olds = olds_.data();
    for (u32 i = first; i < last; ++i) {
      if constexpr (std::is_void_v<decltype(update(*cells, T{}))>) {
        update(cells[keys[i]], operands[i]);
      } else {
        olds[i] = update(cells[keys[i]], operands[i]);
      }
    }
  }

  u32 threads_;
  std::vector<u32> keys_ = std::vector<u32>(updates);
  std::vector<T> operands_ = std::vector<T>(updates);
  std::vector<T> olds_ = std::vector<T>(updates);
  std::vector<T> expected_;
  std::vector<T> cells_;
};

template <class R, class Ours, class Theirs>
void compare(const std::string& title, Ours ours, Theirs theirs) {
  for (const Crowd& crowd : {Crowd{"1 thread, one address", 1, 1}, Crowd{"4 threads, one address", 4, 1},
                             Crowd{"4 threads, 64K random", 4, 1U << 16}}) {
    const std::string name = title + ", " + crowd.name;
    if (!selected(name)) continue;
    Workload<R> workload(crowd);
    measure(name, updates,
            {{"atomsmith", [&] { return workload.run(ours); }},
             {"std::atomic_ref", [&] { return workload.run(theirs); }, within_percent(3)}},
            rounds);
  }
}

/// What C++20 offers for an operation that it lacks.
template <class R, class T>
T fetch_by_loop(T& cell, T operand) {
  const std::atomic_ref<T> ref(cell);
  T old = ref.load(relaxed);
  while (!ref.compare_exchange_weak(old, R::apply(old, operand), relaxed)) {
  }
  return old;
}

}  // namespace

void run_suite() {
  const auto our_add = [](auto& cell, auto x) { return as::fetch_add(&cell, x, as::order::relaxed); };
  const auto std_add = [](auto& cell, auto x) { return std::atomic_ref(cell).fetch_add(x, relaxed); };
  compare<Add<u32>>("u32 fetch_add", our_add, std_add);
  compare<Add<u64>>("u64 fetch_add", our_add, std_add);
  compare<Add<float>>("f32 fetch_add", our_add, std_add);
  compare<Add<double>>("f64 fetch_add", our_add, std_add);
  compare<Xor<u32>>(
      "u32 store_xor", [](u32& cell, u32 x) { as::store_xor(&cell, x, as::order::relaxed); },
      [](u32& cell, u32 x) { std::atomic_ref(cell).fetch_xor(x, relaxed); });
  compare<RisingMax>(
      "f32 fetch_max", [](float& cell, float x) { return as::fetch_max(&cell, x, as::order::relaxed); },
      [](float& cell, float x) { return fetch_by_loop<RisingMax>(cell, x); });
}

}  // namespace bench
