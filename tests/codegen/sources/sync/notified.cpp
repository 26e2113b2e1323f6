// Here a sleep outlasts the test, so only a notification ends it.
#include "common.hpp"

#include <atomic>
namespace detail = as::detail;
std::atomic<bool> parked;

struct sound_sleeper : detail::backend {
  struct parking : detail::backend::parking {
    static void park(const void* word, unsigned seen, unsigned, bool across_processes) {
      parked = true;
      detail::backend::parking::park(word, seen, ~0U, across_processes);
    }
  };
};

template <class Wait, class End>
bool wakes(Wait wait, End end, steady::duration patience = 3s) {
  static std::atomic<bool> woken;
  parked = woken = false;
  std::thread waiter([=] { wait(), woken = true; });
  while (!parked) std::this_thread::sleep_for(1ms);
  std::this_thread::sleep_for(20ms);
  CHECK(!woken);
  end();
  for (const auto deadline = steady::now() + patience; !woken && steady::now() < deadline;) {
    std::this_thread::sleep_for(1ms);
  }
  const bool in_time = woken;
  in_time ? waiter.join() : waiter.detach();
  return in_time;
}

constexpr auto all = as::thread_scope_system;
unsigned flag, word, sleepers;
alignas(8) detail::bits64 phases;

int main() {
  const auto wait = [] {
    const auto bed = detail::shared_beds<detail::backend>::of(&flag);
    const detail::bed<sound_sleeper> same{bed.word, bed.sleepers, bed.across_processes};
    detail::poll<sound_sleeper, detail::awaited::value>({}, same, [] { return as::exchange(&flag, 0) != 0; });
  };
  CHECK(wakes(wait, [] { as::store(&flag, 1), as::notify_one(&flag); }));
  CHECK(wakes(wait, [] { as::store(&flag, 1), as::atomic_ref<unsigned>(flag).notify_all(); }));

  const detail::mutex_state<sound_sleeper, all> mutex{{{&word, &sleepers}}};
  CHECK(mutex.try_take() && wakes([=] { mutex.take(), mutex.leave(); }, [=] { mutex.leave(); }));
  const detail::semaphore_state<sound_sleeper, all, unsigned, false> semaphore{{{&word, &sleepers}}};
  CHECK(wakes([=] { semaphore.take(); }, [=] { semaphore.give(1); }));
  word = 2;
  const detail::latch_state<sound_sleeper, all> latch{{{&word, &sleepers}}};
  CHECK(wakes([=] { latch.wait(); }, [=] { latch.count_down(2); }));
  const detail::barrier_state<sound_sleeper, all, false> barrier{{{&phases, &sleepers}}};
  phases = barrier.start(1) + 1;
  CHECK(wakes([=] { barrier.wait(0); }, [=] { barrier.arrive(barrier.arrival, flag); }));
  CHECK(sleepers == 0);

  // The control.
  CHECK(!wakes(wait, [] { as::store(&flag, 1); }, 200ms));
  std::_Exit(0);
}
