// Locks and waits inside ordinary kernels, where the lane that is waited for belongs to the waiter's own
// warp.
#include <atomsmith/sync.hpp>

#include "scenario.hpp"

namespace suite {
namespace {

constexpr auto device = as::thread_scope_device;

// Only NVIDIA's lanes can wait for each other.
#if defined(__CUDACC__)

// Each of these is a lock that starts as zero bytes.

struct Flag {
  unsigned word;

  __device__ as::atomic_flag& flag() { return *reinterpret_cast<as::atomic_flag*>(&word); }
  __device__ void lock() {
    while (flag().test_and_set(as::order::acquire)) {
    }
  }
  __device__ void unlock() { flag().clear(as::order::release); }
};

template <class Word, bool Fenced>
struct OwnSpinLock {
  alignas(8) Word word;

  __device__ void lock() {
    while (as::exchange(&word, 1, as::order::acquire, as::scope::device) != 0) {
    }
  }
  __device__ void unlock() {
    if constexpr (Fenced) {
      as::fence(as::order::release, as::scope::device);
      as::store(&word, 0, as::order::relaxed, as::scope::device);
    } else {
      as::store(&word, 0, as::order::release, as::scope::device);
    }
  }
};

struct Retrying : as::mutex<device> {
  __device__ void lock() {
    while (!try_lock()) {
    }
  }
};

template <class Lock>
struct Account {
  Lock lock;
  unsigned total;
};

enum class Then { barrier, shuffle, vote };

template <class Lock, Then then, bool InShared>
__global__ void deposit(Account<Lock>* accounts, unsigned* totals) {
  __shared__ as::storage_for<Account<Lock>[32]> near;
  if constexpr (InShared) {
    accounts = *near;
    if (threadIdx.x == 0) memset(static_cast<void*>(accounts), 0, sizeof near);
    __syncthreads();
  }
  Account<Lock>& mine = accounts[threadIdx.x / 11];
  mine.lock.lock();
  unsigned seen = ++mine.total;
  mine.lock.unlock();
  if constexpr (then == Then::shuffle) seen = __shfl_sync(~0U, seen, 3);
  if constexpr (then == Then::vote) seen = __ballot_sync(~0U, seen > 0);
  __syncthreads();
  totals[threadIdx.x] = seen > 0 ? mine.total : 0;
}

template <class Lock, Then then, bool InShared>
void check_deposits() {
  constexpr unsigned threads = 352;
  const Buffer<Account<Lock>> accounts(32);
  const Buffer<unsigned> totals(threads);
  deposit<Lock, then, InShared><<<1, threads>>>(accounts.data(), totals.data());
  finish();
  expect_all(totals.read(), std::vector<unsigned>(threads, 11));
}

template <class Lock, bool InShared = false>
void unlocks_before_a_collective() {
  check_deposits<Lock, Then::barrier, InShared>();
  check_deposits<Lock, Then::shuffle, InShared>();
  check_deposits<Lock, Then::vote, InShared>();
}

struct Signal {
  int flag;
  as::latch<device> latch;
  as::binary_semaphore<device> semaphore;
  as::barrier<device> barrier;

  __device__ void raise() {
    as::store(&flag, 1, as::order::relaxed);
    latch.count_down();
    semaphore.release();
    static_cast<void>(barrier.arrive());
  }
};

enum class Poll { timed_wait, no_sleep, load, try_wait, try_acquire, timed_acquire, timed_barrier };

template <Poll poll>
__device__ __noinline__ void await(Signal* signal, int nanoseconds) {
  const as::time_limit limit(nanoseconds);
  for (bool raised = false; !raised;) {
    if constexpr (poll == Poll::timed_wait) raised = as::wait(&signal->flag, 0, as::scope::block, limit);
    if constexpr (poll == Poll::no_sleep) raised = (as::wait(&signal->flag, 0, as::backoff{}), true);
    if constexpr (poll == Poll::load) raised = as::load(&signal->flag, as::order::relaxed) != 0;
    if constexpr (poll == Poll::try_wait) raised = signal->latch.try_wait();
    if constexpr (poll == Poll::try_acquire) raised = signal->semaphore.try_acquire();
    if constexpr (poll == Poll::timed_acquire) raised = signal->semaphore.try_acquire_for(limit);
    if constexpr (poll == Poll::timed_barrier) raised = signal->barrier.try_wait_parity_for(false, limit);
  }
}

/// The signals come through memory, so that the compiler does not know their address space.
template <Poll poll>
__global__ void shake_hands(Signal* const* signals, int nanoseconds, unsigned* ended) {
  if (threadIdx.x < 2) init(&signals[threadIdx.x]->latch, 1), init(&signals[threadIdx.x]->barrier, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    await<poll>(signals[0], nanoseconds);
    signals[1]->raise();
  } else {
    signals[0]->raise();
    await<poll>(signals[1], nanoseconds);
  }
  __syncthreads();
  as::store_add(ended, 1);
}

template <Poll... polls>
void lanes_signal_each_other() {
  for (const auto kernel : {shake_hands<polls>...}) {
    for (const int nanoseconds : {0, 20, 5000}) {
      const Buffer<Signal> signals(2);
      const Buffer<Signal*> places{signals.data(), signals.data() + 1};
      const Buffer<unsigned> ended(1);
      kernel<<<1, 2>>>(places.data(), nanoseconds, ended.data());
      finish();
      expect(ended[0], 2);
    }
  }
}

struct Wide {
  unsigned words[6];
};

struct alignas(256) Contested {
  as::mutex<device> mutex;
  as::counting_semaphore<device> semaphore;
  as::atomic<Wide, device> object;
  int begun, served, turns;
};

enum class Hold { lock, run, semaphore, store, update };

/// Takes and leaves the lock once, and says whether the other thread has had it.
template <Hold hold>
__device__ bool take_a_turn(Contested& all, bool is_other) {
  bool served = false;
  const auto section = [&] { served = all.served |= int{is_other}; };
  if constexpr (hold == Hold::lock) all.mutex.lock(), section(), all.mutex.unlock();
  if constexpr (hold == Hold::run) all.mutex.run(section);
  if constexpr (hold == Hold::semaphore) all.semaphore.acquire(), section(), all.semaphore.release();
  if constexpr (hold == Hold::store || hold == Hold::update) {
    if (is_other && hold == Hold::store) all.object.store({{1}});
    if (is_other && hold == Hold::update) all.object.fetch_update([](Wide) { return Wide{{1}}; });
    served = all.object.load(as::order::acquire).words[0] != 0;
  }
  return served;
}

constexpr int most_turns = 100'000;

template <Hold hold>
__global__ void keep_locking(Contested* all, unsigned other) {
  if (threadIdx.x == other) as::wait(&all->begun, 0), take_a_turn<hold>(*all, true);
  if (threadIdx.x != 0) return;
  all->semaphore.release();
  // After an update, the word of the object's free lock is no longer zero.
  all->object.fetch_update([](Wide same) { return same; });
  int turns = 0;
  while (!take_a_turn<hold>(*all, false) && ++turns < most_turns) {
    if (turns == 1) as::store(&all->begun, 1);
  }
  all->turns = turns;
}

template <Hold hold>
void a_greedy_lane_lets_others_in() {
  // Whether a waiter starves depends on timing, so it is tried at several addresses.
  constexpr unsigned places = 16;
  for (const unsigned other : {1, 31, 32}) {
    const Buffer<Contested> all(places);
    for (Contested* each = all.data(); each != all.data() + places; ++each) {
      keep_locking<hold><<<1, 64>>>(each, other);
      finish();
      check(read_back(&each->turns) < most_turns, "thread " + std::to_string(other) + " is served");
    }
  }
}

const Scenario scenarios[] = {
    {"a collective follows mutex.unlock", unlocks_before_a_collective<as::mutex<device>>},
    {"a collective follows mutex.unlock in shared memory",
     unlocks_before_a_collective<as::mutex<as::thread_scope_block>, true>},
    {"a collective follows a loop around try_lock", unlocks_before_a_collective<Retrying>},
    {"a collective follows atomic_flag.clear", unlocks_before_a_collective<Flag>},
    {"a collective follows a releasing store", unlocks_before_a_collective<OwnSpinLock<unsigned, false>>},
    {"a collective follows a byte's store in shared memory",
     unlocks_before_a_collective<OwnSpinLock<unsigned char, false>, true>},
    {"a collective follows a fence and a relaxed store",
     unlocks_before_a_collective<OwnSpinLock<long long, true>>},
    {"lanes of a warp signal each other through flags",
     lanes_signal_each_other<Poll::timed_wait, Poll::no_sleep, Poll::load>},
    {"lanes of a warp signal each other through sync.hpp",
     lanes_signal_each_other<Poll::try_wait, Poll::try_acquire, Poll::timed_acquire, Poll::timed_barrier>},
    {"a lane that keeps calling lock lets others in", a_greedy_lane_lets_others_in<Hold::lock>},
    {"a lane that keeps calling run lets others in", a_greedy_lane_lets_others_in<Hold::run>},
    {"a lane that keeps acquiring lets others in", a_greedy_lane_lets_others_in<Hold::semaphore>},
    {"a lane that keeps loading a locked object lets a store in", a_greedy_lane_lets_others_in<Hold::store>},
    {"a lane that keeps loading a locked object lets an update in",
     a_greedy_lane_lets_others_in<Hold::update>},
};

#else

/// Every lane has a mutex of its own, but warps want them in opposite orders.
void warps_lock_in_opposite_orders() {
  struct Account {
    as::mutex<device> mutex;
    unsigned total;
  };
  constexpr unsigned count = 64;
  const Buffer<Account> accounts(count);
  launch({4, count}, accounts, [] SUITE_DEVICE(Thread self, Account * all) {
    Account& mine = all[self.id / count % 2 == 0 ? self.id % count : count - 1 - self.id % count];
    mine.mutex.lock();
    ++mine.total;
    mine.mutex.unlock();
  });
  launch({1, count}, accounts,
         [] SUITE_DEVICE(Thread self, const Account* all) { self.expect(all[self.id].total, 4); });
}

const Scenario scenarios[] = {
    {"warps lock the same mutexes in opposite orders", warps_lock_in_opposite_orders}};

#endif

}  // namespace
}  // namespace suite
