#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "harness/platform.hpp"

namespace suite {
namespace {

constexpr std::align_val_t alignment{256};
constexpr int longest_spin = 2000;

std::atomic<unsigned> arrivals;
thread_local unsigned team_size = 1;
thread_local unsigned meetings = 0;

#ifdef SUITE_KEEP_THREADS
/// Stands in for `std::thread` under qemu, where the suite would spend minutes on starting threads.
class Worker {
 public:
  Worker(const std::function<void(unsigned)>& start, unsigned thread) {
    // Its threads never end, so it must outlive `main`.
    static auto& desks = *new std::deque<Desk>;
    while (desks.size() < thread) std::thread(&Desk::serve, &desks.emplace_back()).detach();
    desk_ = &desks[thread - 1];
    desk_->hand_over([=] { start(thread); });
  }
  void join() { desk_->wait_until_busy_is(false); }

 private:
  struct Desk {
    void hand_over(std::function<void()> next) {
      const std::lock_guard<std::mutex> held(mutex);
      job = std::move(next);
      changed.notify_all();
    }
    void wait_until_busy_is(bool busy) {
      std::unique_lock<std::mutex> held(mutex);
      changed.wait(held, [&] { return bool(job) == busy; });
    }
    void serve() {
      for (;;) {
        wait_until_busy_is(true);
        job();
        hand_over(nullptr);
      }
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::function<void()> job;
  };

  Desk* desk_;
};
#else
using Worker = std::thread;
#endif

}  // namespace

const Platform& platform() {
  static const Platform host{false, true, false, false, 1, std::thread::hardware_concurrency()};
  return host;
}

void* allocate(std::size_t bytes, bool /*pinned*/) {
  const std::size_t padded = (bytes + 3) / 4 * 4;
  return std::memset(operator new(padded, alignment), 0, padded);
}

void release(void* memory, bool /*pinned*/) { operator delete(memory, alignment); }

void copy_bytes(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

void zero_bytes(void* memory, std::size_t bytes) { std::memset(memory, 0, bytes); }

void finish() {}

void run_on_threads(unsigned threads, void (*work)(const void*, unsigned), const void* context) {
  arrivals = 0;
  std::atomic<unsigned> started{0};
  const auto start = [&](unsigned thread) {
    team_size = threads;
    meetings = 0;
    started.fetch_add(1, std::memory_order_relaxed);
    while (started.load(std::memory_order_relaxed) < threads) std::this_thread::yield();
    work(context, thread);
  };
  std::vector<Worker> others;
  for (unsigned thread = 1; thread < threads; ++thread) others.emplace_back(start, thread);
  start(0);
  for (Worker& other : others) other.join();
}

void keep_pace() {
  const unsigned everyone = ++meetings * team_size;
  arrivals.fetch_add(1, std::memory_order_relaxed);
  for (int spin = 0; spin < longest_spin; ++spin) {
    if (arrivals.load(std::memory_order_relaxed) >= everyone) return;
  }
}

}  // namespace suite
