// The classes of sync.hpp: exclusion, ordering and progress, also in warps whose lanes diverge or leave.
#include <atomsmith/sync.hpp>

#include "scenario.hpp"

namespace suite {
namespace {

constexpr auto device = as::thread_scope_device, all = as::thread_scope_system;
constexpr unsigned long long millisecond = 1'000'000;

/// On a GPU the last warp of a block is partial.
Grid crowd(Place place = Place::here()) { return SUITE_GPU ? Grid(6, 150, place) : Grid(2, 6, place); }

/// Threads that all run at once.
Grid side_by_side(Place place = Place::here()) {
#ifndef __OPTIMIZE__
  // SYCL's runtime for CPUs then runs even a warp's threads in turn.
  require_progress();
#endif
  return platform().runs_warps_in_turn ? Grid(1, platform().lanes, place) : crowd(place);
}

/// Where lanes run in lockstep, only one lane of a warp may make a call that waits for another's later call.
unsigned stride_of_waiters() {
  const Buffer<unsigned> stride(1);
  launch({1, 1}, stride, [] SUITE_DEVICE(Thread, unsigned* out) {
    using Backend = as::detail::backend;
    *out = SUITE_GPU && as::detail::has_lanes<Backend> && !Backend::lanes_are_independent ? 64 : 1;
  });
  return stride[0];
}

/// Plain data, whose update takes long enough for others to get in the way.
struct Ledger {
  unsigned count, sum;

  SUITE_DEVICE void enter(unsigned id) {
    const Ledger old = *this;
    as::wait(&old.count, old.count, as::order::relaxed, as::time_limit(SUITE_GPU ? 0 : 10'000));
    as::atomic_signal_fence(as::memory_order_seq_cst);
    *this = {old.count + 1, old.sum + id};
  }
};

// Each of these guards a section in its own way, and starts as zero bytes.

template <as::thread_scope Scope>
struct ByRun {
  as::mutex<Scope> mutex;

  template <class Section>
  SUITE_DEVICE void guard(unsigned /*id*/, Section section) {
    mutex.run(section);
  }
};

/// All three ways to take one mutex, side by side.
struct ByEveryMember {
  as::mutex<device> mutex;

  template <class Section>
  SUITE_DEVICE void guard(unsigned id, Section section) {
    if (id % 3 == 0) {
      mutex.run(section);
      return;
    }
    if (id % 3 == 1 || !mutex.try_lock()) mutex.lock();
    section();
    mutex.unlock();
  }
};

/// The first thread to come supplies the one unit.
template <class Semaphore>
struct BySemaphore {
  Semaphore semaphore;
  unsigned started;

  template <class Section>
  SUITE_DEVICE void guard(unsigned /*id*/, Section section) {
    if (as::exchange(&started, 1, as::order::relaxed) != 0) semaphore.acquire();
    section();
    semaphore.release();
  }
};

/// A control, which excludes nobody.
struct ByNothing {
  template <class Section>
  SUITE_DEVICE void guard(unsigned /*id*/, Section section) {
    section();
  }
};

/// A control, which excludes but orders nothing.
struct ByRelaxedLock {
  unsigned word;

  template <class Section>
  SUITE_DEVICE void guard(unsigned /*id*/, Section section) {
    while (as::exchange(&word, 1, as::order::relaxed) != 0) as::wait(&word, 1, as::order::relaxed);
    section();
    as::store(&word, 0, as::order::relaxed);
  }
};

template <class Guard>
constexpr bool suits_lockstep = std::is_same_v<Guard, ByRun<device>> || std::is_same_v<Guard, ByRun<all>>;

template <class Guard>
struct Guarded {
  Guard lock;
  alignas(128) Ledger ledger;
};

/// Some lanes leave at once, and the others after one to four turns.
SUITE_HOST_DEVICE unsigned turns_of(unsigned id) { return (id * 7 + 1) % 5; }

template <class Guard>
SUITE_DEVICE void take_turns(unsigned id, Guarded<Guard>* cells, unsigned count) {
  for (unsigned turn = 0; turn < turns_of(id); ++turn) {
    Guarded<Guard>& cell = cells[(id + turn) % count];
    if (id % 4 == 1) {
      cell.lock.guard(id, [&] { cell.ledger.enter(id); });
    } else {
      cell.lock.guard(id, [&] { cell.ledger.enter(2 * id); });
    }
  }
}

bool is_complete(const std::vector<Ledger>& ledgers, unsigned threads, unsigned stride) {
  std::vector<Ledger> wanted(ledgers.size());
  for (unsigned id = 0; id < threads; id += stride) {
    for (unsigned turn = 0; turn < turns_of(id); ++turn) {
      Ledger& ledger = wanted[(id + turn) % wanted.size()];
      ledger = {ledger.count + 1, ledger.sum + (id % 4 == 1 ? id : 2 * id)};
    }
  }
  return std::equal(wanted.begin(), wanted.end(), ledgers.begin(),
                    [](Ledger a, Ledger b) { return a.count == b.count && a.sum == b.sum; });
}

template <class Guard>
bool loses_nothing(unsigned locks) {
  const Buffer<Guarded<Guard>> cells(locks);
  const unsigned stride = suits_lockstep<Guard> ? 1 : stride_of_waiters();
  const Grid grid = SUITE_GPU && stride == 1 ? crowd() : Grid(4, SUITE_GPU ? 256 : 8);
  launch(grid, cells, locks, stride,
         [] SUITE_DEVICE(Thread self, Guarded<Guard> * cell, unsigned count, unsigned step) {
           if (self.id % step == 0) take_turns(self.id, cell, count);
         });
  std::vector<Ledger> ledgers(locks);
  for (unsigned i = 0; i < locks; ++i) ledgers[i] = read_back(&cells.data()[i].ledger);
  return is_complete(ledgers, grid.blocks * grid.threads, stride);
}

template <class Guard>
void excludes() {
  for (const unsigned locks : {1U, 3U, 40U}) {
    check(loses_nothing<Guard>(locks), "no update is lost under " + std::to_string(locks) + " locks");
  }
}

template <class Control>
void loses_updates() {
#ifdef __SANITIZE_THREAD__
  skip("it races on purpose; tests/codegen/test_sync.py shows that the sanitizer says so");
#endif
  for (int attempt = 0; attempt < 10; ++attempt) {
    if (loses_nothing<Control>(1)) continue;
    check(true, "the control lost an update");
    return;
  }
  skip("not observable here");
}

// The lanes of a warp hold different mutexes, and each then wants the next one.
void runs_nest() {
  using Cell = Guarded<ByRun<device>>;
  const Buffer<Cell> cells(4);
  const Grid grid = crowd();
  launch(grid, cells, [] SUITE_DEVICE(Thread self, Cell * first) {
    Cell* const cell = first + self.id % 3;
    cell[0].lock.mutex.run([&] {
      cell[0].ledger.enter(1);
      cell[1].lock.mutex.run([&] { cell[1].ledger.enter(1); });
    });
  });
  unsigned total = 0;
  for (int i = 0; i < 4; ++i) total += read_back(&cells.data()[i].ledger.count);
  expect(total, 2 * grid.blocks * grid.threads);
}

// Each thread has its own objects, which on a GPU all have the same address.
void members_in_one_thread() {
  launch({1, 4}, [] SUITE_DEVICE(Thread self) {
    const as::time_limit briefly(millisecond);
    as::mutex<> mutex;
    mutex.run([&] { self.check(!mutex.try_lock()); });
    self.check(mutex.try_lock());
    mutex.unlock();

    as::counting_semaphore<device, 5> semaphore(2);
    self.check(semaphore.try_acquire() && semaphore.try_acquire_for(briefly));
    self.check(!semaphore.try_acquire() && !semaphore.try_acquire_for(briefly));
    semaphore.release(2);
    self.check(semaphore.try_acquire() && semaphore.try_acquire() && !semaphore.try_acquire());

    as::latch<device> latch(3);
    latch.count_down(2);
    self.check(!latch.try_wait());
    latch.arrive_and_wait();
    self.check(latch.try_wait());

    as::barrier<device> barrier(3);
    self.check(!barrier.try_wait_for(barrier.arrive(2), briefly) &&
               !barrier.try_wait_parity_for(false, briefly));
    barrier.arrive_and_drop();
    self.check(barrier.try_wait_parity_for(false, briefly) && !barrier.try_wait_parity_for(true, briefly));
    self.check(barrier.try_wait_for(barrier.arrive(2), briefly));
  });
}

struct Room {
  as::counting_semaphore<device> seats;
  unsigned inside, most;
};

/// The most threads that were ever in a room with that many seats.
unsigned most_inside(int seats) {
  const Buffer<Room> rooms(1);
  launch({1, 1}, rooms, seats,
         [] SUITE_DEVICE(Thread, Room * room, int count) { init(&room->seats, count); });
  launch({4, SUITE_GPU ? 128 : 4}, rooms, stride_of_waiters(),
         [] SUITE_DEVICE(Thread self, Room * room, unsigned stride) {
           if (self.id % stride != 0) return;
           room->seats.acquire();
           as::store_max(&room->most, as::add_fetch(&room->inside, 1));
           // Gives a fourth thread time to come in.
           as::wait_until(
               &room->most, [](unsigned most) { return most > 3; },
               as::time_limit(SUITE_GPU ? 50'000 : 10 * millisecond));
           as::store_sub(&room->inside, 1);
           room->seats.release();
         });
  return read_back(&rooms.data()->most);
}

void a_semaphore_admits_its_count() {
  require_progress();
  expect(most_inside(3), 3);
  check(most_inside(1000) > 3, "the control, with a seat for everyone, lets more in");
}

void a_latch_publishes() {
  const Grid grid = side_by_side();
  const unsigned threads = grid.blocks * grid.threads;
  const Buffer<as::latch<device>> latches(1);
  const Buffer<unsigned> slots(threads);
  launch({1, 1}, latches, threads,
         [] SUITE_DEVICE(Thread, as::latch<device> * latch, unsigned count) { init(latch, count); });
  launch(grid, latches, slots, [] SUITE_DEVICE(Thread self, as::latch<device> * latch, unsigned* slot) {
    slot[self.id] = self.id + 1;
    latch->count_down();
    if (self.id % 3 == 0) return;
    latch->wait();
    self.expect(slot[self.total - 1 - self.id], self.total - self.id);
  });
}

struct Tally {
  const unsigned* slots;
  unsigned count;
  unsigned* sum;

  SUITE_DEVICE void operator()() const {
    *sum = 0;
    for (unsigned i = 0; i < count; ++i) *sum += slots[i];
  }
};

// A third of the threads drop out after each of the first two phases.
void a_barrier_completes_and_drops() {
  require_progress();
  using Barrier = as::barrier<device, Tally>;
  const unsigned stride = stride_of_waiters();
  const Grid grid = stride == 1 ? crowd() : Grid(6, 128);
  const unsigned threads = grid.blocks * grid.threads / stride;
  const Buffer<Barrier> barriers(1);
  const Buffer<unsigned> slots(threads), sums(1);
  launch({1, 1}, barriers, Tally{slots.data(), threads, sums.data()},
         [] SUITE_DEVICE(Thread, Barrier * barrier, Tally tally) { init(barrier, tally.count, tally); });
  launch(grid, barriers, slots, sums, stride,
         [] SUITE_DEVICE(Thread self, Barrier * barrier, unsigned* slot, const unsigned* sum, unsigned step) {
           if (self.id % step != 0) return;
           const unsigned id = self.id / step, third = self.total / step / 3;
           for (unsigned phase = 0; phase < 6; ++phase) {
             if (phase > 0 && phase == id % 3) {
               slot[id] = 0;
               barrier->arrive_and_drop();
               return;
             }
             slot[id] = phase + 1;
             barrier->wait(barrier->arrive());
             self.expect(*sum, (phase + 1) * third * (phase < 2 ? 3 - phase : 1));
           }
         });
}

/// A control, which waits for everyone but orders nothing.
struct RelaxedBarrier {
  unsigned arrivals, expected;

  friend SUITE_DEVICE void init(RelaxedBarrier* self, unsigned count) { *self = {0, count}; }

  SUITE_DEVICE void arrive_and_wait() {
    const unsigned end = (as::fetch_add(&arrivals, 1, as::order::relaxed) / expected + 1) * expected;
    as::wait_until(&arrivals, [end](unsigned now) { return now >= end; }, as::order::relaxed);
  }
};

/// How often a thread read a value that was not of the current phase.
template <class Barrier>
unsigned stale_reads() {
  const Grid grid = side_by_side();
  const unsigned threads = grid.blocks * grid.threads;
  const Buffer<Barrier> barriers(1);
  const Buffer<unsigned> slots(threads), stale(1);
  launch({1, 1}, barriers, threads,
         [] SUITE_DEVICE(Thread, Barrier * barrier, unsigned count) { init(barrier, count); });
  launch(grid, barriers, slots, stale,
         [] SUITE_DEVICE(Thread self, Barrier * barrier, unsigned* slot, unsigned* wrong) {
           for (unsigned phase = 1; phase <= 30; ++phase) {
             slot[self.id] = phase;
             barrier->arrive_and_wait();
             if (slot[(self.id + self.total / 2) % self.total] != phase) as::store_add(wrong, 1);
             barrier->arrive_and_wait();
           }
         });
  return stale[0];
}

template <as::thread_scope Scope>
void a_barrier_publishes() {
  expect(stale_reads<as::barrier<Scope>>(), 0);
}

void a_relaxed_barrier_does_not() {
  if (!SUITE_GPU) skip("on a CPU, tests/codegen/test_sync.py shows this under ThreadSanitizer");
  if (stale_reads<RelaxedBarrier>() == 0) skip("not observable here");
  check(true, "the control read a stale value");
}

#if SUITE_CUDA_SYNTAX
__global__ void in_shared_memory(Ledger* ledgers, unsigned stride) {
  constexpr auto block = as::thread_scope_block;
  __shared__ Guarded<ByRun<block>> cells[2];
  __shared__ as::binary_semaphore<block> semaphore;
  __shared__ as::latch<block> latch;
  __shared__ as::barrier<block> barrier;
  __shared__ Ledger visits;
  if (threadIdx.x == 0) {
    for (auto& cell : cells) init(&cell.lock.mutex), cell.ledger = {};
    init(&semaphore, 1);
    init(&latch, blockDim.x);
    init(&barrier, blockDim.x);
    visits = {};
  }
  sync_block();
  take_turns(threadIdx.x, cells, 2);
  barrier.arrive_and_wait();
  if (threadIdx.x < 2) ledgers[threadIdx.x] = cells[threadIdx.x].ledger;
  if (threadIdx.x % stride == 0) {
    semaphore.acquire();
    visits.enter(1);
    semaphore.release();
  }
  latch.arrive_and_wait();
  if (threadIdx.x == 0) ledgers[2] = visits;
}

void a_block_of_1024_in_shared_memory() {
  const Buffer<Ledger> ledgers(3);
  in_shared_memory<<<1, 1024>>>(ledgers.data(), stride_of_waiters());
  finish();
  check(is_complete({ledgers[0], ledgers[1]}, 1024, 1), "no update is lost");
  expect(ledgers[2].count, 1024 / stride_of_waiters());
}
#endif

const Scenario scenarios[] = {
    {"the members of sync.hpp in one thread", members_in_one_thread},
    {"mutex.run excludes", excludes<ByRun<device>>},
    {"mutex.run excludes at system scope", excludes<ByRun<all>>},
    {"run, lock and try_lock exclude each other", excludes<ByEveryMember>},
    {"a binary semaphore excludes", excludes<BySemaphore<as::binary_semaphore<device>>>},
#if __SIZEOF_SIZE_T__ != 4
    {"a 64-bit semaphore excludes", excludes<BySemaphore<as::counting_semaphore<all, 1LL << 40>>>},
#endif
    {"control: no lock loses updates", loses_updates<ByNothing>},
    {"control: a relaxed lock loses updates", loses_updates<ByRelaxedLock>},
    {"calls of mutex.run nest", runs_nest},
    {"a semaphore admits its count", a_semaphore_admits_its_count},
    {"a latch publishes plain data", a_latch_publishes},
    {"a barrier completes phases while threads drop out", a_barrier_completes_and_drops},
    {"a barrier publishes plain data", a_barrier_publishes<device>},
    {"control: a relaxed barrier reads stale data", a_relaxed_barrier_does_not},
#if SUITE_CUDA_SYNTAX
    {"sync.hpp in the shared memory of 1,024 threads", a_block_of_1024_in_shared_memory},
#endif
};

}  // namespace
}  // namespace suite
