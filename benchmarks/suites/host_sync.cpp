// Waiting and locking on the host, beside the standard library's.
#include <atomsmith/sync.hpp>

#include <time.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "harness/measure.hpp"

namespace bench {
namespace {

namespace as = atomsmith;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Ours = as::atomic<int>;
using Theirs = std::atomic<int>;

/// A CPU's times scatter far more than a GPU's.
constexpr int rounds = 25;

double microseconds(Clock::duration time) { return std::chrono::duration<double, std::micro>(time).count(); }

/// Calls `work(index)` on that many threads, and gives the time that they take.
template <class Work>
double on_threads(int threads, Work work) {
  const auto start = Clock::now();
  std::vector<std::jthread> workers;
  for (int index = 0; index < threads; ++index) workers.emplace_back(work, index);
  workers.clear();
  return microseconds(Clock::now() - start);
}

/// From the store to the return of a waiter that has been idle for `idle`.
template <class Atomic>
double time_to_wake(std::chrono::microseconds idle) {
  Atomic flag{0}, started{0};
  Clock::time_point stored, woken;
  std::jthread waiter([&] {
    started.store(1);
    flag.wait(0);
    woken = Clock::now();
  });
  while (started.load() == 0) std::this_thread::yield();
  std::this_thread::sleep_for(idle);
  stored = Clock::now();
  flag.store(1);
  flag.notify_one();
  waiter.join();
  if (woken < stored) throw WrongResult("the wait ended before the store");
  return microseconds(woken - stored);
}

void waking() {
  for (const auto idle : {200us, 2'000us, 20'000us}) {
    const std::string name = "time to wake, after " + std::to_string(idle.count()) + " us";
    if (!selected(name)) continue;
    measure(name, 1,
            {{"atomsmith", [=] { return time_to_wake<Ours>(idle); }},
             {"std::atomic::wait", [=] { return time_to_wake<Theirs>(idle); }, 0.8}},
            rounds);
  }
}

/// The processor time of a thread that waits for a second.
void idling() {
  const std::string name = "processor time of a waiter that is idle for 1 s";
  if (!selected(name)) return;
  const auto used = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e6 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_nsec);
  };
  const auto run = [&] {
    Ours flag{0};
    const std::jthread waker([&] {
      std::this_thread::sleep_for(1s);
      flag.store(1);
      flag.notify_one();
    });
    const double before = used();
    flag.wait(0);
    if (flag.load() != 1) throw WrongResult("the wait ended before the store");
    // Some systems count in ticks, and the report divides by this.
    return std::max(used() - before, 1.0);
  };
  measure(name, 1, {{"atomsmith", run}, {"a budget of 1% of a core", [] { return 1e4; }, 1}});
}

constexpr int turns = 2'000;

template <class Atomic>
double take_turns() {
  Atomic turn{0};
  int plain = 0;
  const double time = on_threads(2, [&](int index) {
    for (int mine = index; mine < turns; mine += 2) {
      if (mine > 0) turn.wait(mine - 1);
      plain += plain == mine;
      turn.store(mine + 1);
      turn.notify_one();
    }
  });
  if (plain != turns) throw WrongResult("a thread went out of turn");
  return time;
}

constexpr int sections = 1 << 17;

template <class Mutex>
double count_under_lock(int threads) {
  Mutex mutex;
  int count = 0;
  const double time = on_threads(threads, [&](int) {
    for (int i = 0; i < sections / threads; ++i) {
      const std::lock_guard<Mutex> guard(mutex);
      ++count;
    }
  });
  if (count != sections) throw WrongResult("an update was lost");
  return time;
}

template <class Barrier>
double meet(int threads) {
  Barrier barrier(threads);
  std::atomic<int> arrivals{0};
  std::atomic<bool> early{false};
  const double time = on_threads(threads, [&](int) {
    for (int phase = 1; phase <= turns; ++phase) {
      ++arrivals;
      barrier.arrive_and_wait();
      if (arrivals < phase * threads) early = true;
    }
  });
  if (early) throw WrongResult("a thread passed the barrier before another had arrived");
  return time;
}

}  // namespace

void run_suite() {
  waking();
  idling();
  if (const std::string name = "two threads take turns"; selected(name)) {
    measure(name, turns, {{"atomsmith", take_turns<Ours>}, {"std::atomic::wait", take_turns<Theirs>}}, 9);
  }
  for (const int threads : {1, 2, 8}) {
    const std::string crowd = std::to_string(threads) + (threads == 1 ? " thread" : " threads");
    if (selected("mutex, " + crowd)) {
      measure("mutex, " + crowd, sections,
              {{"atomsmith", [=] { return count_under_lock<as::mutex<>>(threads); }},
               {"std::mutex", [=] { return count_under_lock<std::mutex>(threads); }}},
              9);
    }
    if (threads > 1 && selected("barrier, " + crowd)) {
      measure("barrier, " + crowd, turns,
              {{"atomsmith", [=] { return meet<as::barrier<>>(threads); }},
               {"std::barrier", [=] { return meet<std::barrier<>>(threads); }}});
    }
  }
}

}  // namespace bench
