// The rows of "What can deadlock" in docs/synchronisation.md: which calls end, trap or hang when the lanes of
// one wavefront depend on each other.
#include <atomsmith/sync.hpp>
#include <chrono>

#include "faults.hpp"

namespace suite {
namespace {

constexpr auto device = as::thread_scope_device;
const std::string traps = "a trap", hangs = "the kernel did not end";

struct Guarded {
  as::mutex<device> mutex;
  unsigned count;
};

void run_serves_every_lane() {
  for (const unsigned threads : {2, 200}) {
    const Buffer<Guarded> guarded(1);
    launch({1, threads}, guarded,
           [] SUITE_DEVICE(Thread, Guarded * it) { it->mutex.run([&] { ++it->count; }); });
    expect(read_back(&guarded.data()->count), threads);
  }
}

/// Too wide for any instruction, so it is locked.
struct Wide {
  unsigned long long count, others[3];
};

/// Without `errata::after_loop`, clang 19 gives a lane a second turn.
void a_locked_update_happens_once() {
  using Locks = as::lock_table<4>;
  for (const unsigned threads : {2, 200}) {
    const Buffer<as::atomic<Wide>> object(1);
    const Buffer<Wide> referred(1);
    const Buffer<Bits> number(1);
    const Buffer<Locks> locks(1);
    const auto count = [] SUITE_DEVICE(Wide wide) { return ++wide.count, wide; };
    launch({1, threads}, object,
           [=] SUITE_DEVICE(Thread, as::atomic<Wide> * cell) { cell->fetch_update(count); });
    launch({1, threads}, referred, locks, [=] SUITE_DEVICE(Thread, Wide * cell, Locks * table) {
      as::atomic_ref<Wide>(*cell, *table).fetch_update(count);
    });
    launch({1, threads}, number, locks, [] SUITE_DEVICE(Thread, Bits * cell, Locks * table) {
      as::atomic_ref<Bits>(*cell, *table).fetch_add(1);
    });
    launch({1, 1}, object, threads, [] SUITE_DEVICE(Thread self, as::atomic<Wide> * cell, unsigned wanted) {
      self.expect(cell->load().count, wanted);
    });
    expect(referred[0].count, threads, "through atomic_ref");
    expect(number[0], threads, "by fetch_add");
  }
}

void lock_traps() {
  const Buffer<Guarded> guarded(1);
  const auto body = [] SUITE_DEVICE(Guarded * it) {
    it->mutex.lock();
    ++it->count;
    it->mutex.unlock();
  };
  expect_fault(traps, 2, body, guarded.data());
}

void a_loop_around_try_lock_traps() {
  const Buffer<Guarded> guarded(1);
  const auto body = [] SUITE_DEVICE(Guarded * it) {
    while (!it->mutex.try_lock()) {
    }
    ++it->count;
    it->mutex.unlock();
  };
  expect_fault(traps, 2, body, guarded.data());
}

template <bool Spins>
void a_binary_semaphore_traps() {
  using Semaphore = as::binary_semaphore<device>;
  const Buffer<Semaphore> semaphore(1);
  launch({1, 1}, semaphore, [] SUITE_DEVICE(Thread, Semaphore * it) { it->release(); });
  const auto body = [] SUITE_DEVICE(Semaphore * it) {
    if (!Spins) it->acquire();
    while (Spins && !it->try_acquire()) {
    }
    it->release();
  };
  expect_fault(traps, 2, body, semaphore.data());
}

void a_timed_wait_for_a_lane_ends() {
  using Semaphore = as::binary_semaphore<device>;
  const Buffer<Semaphore> semaphore(1);
  launch({1, 1}, semaphore, [] SUITE_DEVICE(Thread, Semaphore * it) { it->release(); });
  launch({1, 2}, semaphore, [] SUITE_DEVICE(Thread self, Semaphore * it) {
    const bool acquired = it->try_acquire_for(std::chrono::microseconds(20));
    self.expect(__builtin_popcountll(__builtin_amdgcn_ballot_w64(acquired)), 1);
  });
}

/// Lane 1 waits for what lane 0 stores after the same call.
void a_wait_for_a_lane_hangs() {
  using Cell = as::atomic<unsigned, device>;
  const Buffer<Cell> cell(1);
  const auto body = [] SUITE_DEVICE(Cell * it) {
    it->wait(threadIdx.x == 0 ? 7 : 0);
    it->store(1);
  };
  expect_fault(hangs, 2, body, cell.data());
}

const Scenario scenarios[] = {
    {"in lockstep, mutex.run serves every lane", run_serves_every_lane},
    {"in lockstep, each lane updates a locked object once", a_locked_update_happens_once},
    {"in lockstep, two lanes that lock one mutex trap", lock_traps},
    {"in lockstep, a loop around try_lock traps", a_loop_around_try_lock_traps},
    {"in lockstep, two lanes that acquire one unit trap", a_binary_semaphore_traps<false>},
    {"in lockstep, a loop around try_acquire traps", a_binary_semaphore_traps<true>},
    {"in lockstep, a timed wait for another lane ends", a_timed_wait_for_a_lane_ends},
    {"in lockstep, a wait for another lane hangs", a_wait_for_a_lane_hangs},
};

}  // namespace
}  // namespace suite
