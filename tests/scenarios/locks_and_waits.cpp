// Locks, waiting, and plain data handed from thread to thread. Under ThreadSanitizer these also show that
// a user's own build stays clean.
#include <chrono>
#include <cstdint>
#include <thread>

#include "scenario.hpp"

namespace suite {
namespace {

struct Record {
  std::uint64_t fields[4];
};

SUITE_HOST_DEVICE Record advanced(Record record) {
  for (unsigned i = 0; i < 4; ++i) record.fields[i] += i + 1;
  return record;
}

template <class Cell>
SUITE_DEVICE void advance(Thread self, Cell&& cell) {
  const Record old = cell.fetch_update([](const Record& record) { return advanced(record); });
  self.expect(old.fields[3], 4 * old.fields[0]);
}

void lock_in_a_diverged_warp() {
  const Buffer<as::atomic<Record>> cells(1);
  launch({1, 8}, cells, [] SUITE_DEVICE(Thread self, as::atomic<Record> * cell) {
    for (int pass = 0; pass < 10; ++pass) {
      if (pass > 0 || self.id != 1) advance(self, *cell);
    }
  });
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, as::atomic<Record> * cell) {
    self.expect(cell->load().fields[0], 79);
    self.expect(cell->load().fields[3], 4 * 79UL);
  });
}

SUITE_DEVICE void exercise_primitives(Thread self, as::atomic<Record>& cell) {
  const Record first{{1, 2, 3, 4}}, second{{1, 2, 3, 5}};
  cell.store(first);
  Record expected = second;
  self.check(!cell.compare_exchange_strong(expected, second));
  self.expect(expected.fields[3], 4);
  self.check(cell.compare_exchange_strong(expected, second));
  self.expect(cell.exchange(first).fields[3], 5);
  cell.wait(second);
  self.expect(cell.load(as::order::acquire).fields[3], 4);
}

// Odd threads use the stack, so the compiler cannot tell where the lock is.
void locked_primitives() {
  const Buffer<as::atomic<Record>> cells(4);
  launch({1, 4}, cells, [] SUITE_DEVICE(Thread self, as::atomic<Record> * cell) {
    as::atomic<Record> local{};
    exercise_primitives(self, self.id % 2 == 0 ? cell[self.id] : local);
  });
}

// This shape once crashed nvcc.
void locked_atomics_from_an_array_of_pointers() {
  const Buffer<as::atomic<Record>> cells(1);
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, as::atomic<Record> * cell) {
    as::atomic<Record> local{};
    as::atomic<Record>* both[] = {cell, &local};
    for (as::atomic<Record>* each : both) exercise_primitives(self, *each);
  });
}

// There are fewer slots than records, so records share locks. The table starts with any contents.
template <unsigned Slots>
void lock_table_guards_references() {
  using Table = as::lock_table<Slots>;
  for (const int garbage : {0x00, 0xFF, 0x55}) {
    const Buffer<unsigned char> table(
        std::vector<unsigned char>(sizeof(Table), static_cast<unsigned char>(garbage)));
    const Buffer<Record> records(7);
    launch({4, 70}, records, reinterpret_cast<Table*>(table.data()),
           [] SUITE_DEVICE(Thread self, Record * record, Table * locks) {
             advance(self, as::atomic_ref<Record>(record[self.id % 7], *locks));
           });
    for (const Record& record : records.read()) {
      expect(record.fields[0], 40);
      expect(record.fields[3], 160);
    }
  }
}

// This is how a target without 16-byte atomics gets them.
void lock_table_serves_wide_integers() {
#ifdef SUITE_NO_INT128
  skip("this compiler has no 128-bit integer");
#else
  const Buffer<as::lock_table<>> table(1);
  const Buffer<Bits> cells{~std::uint64_t(0) - 9, 0};
  const Buffer<int> narrow(1);
  launch({2, 64}, cells, narrow, table,
         [] SUITE_DEVICE(Thread self, Bits * cell, int* count, as::lock_table<>* locks) {
           as::atomic_ref<Bits>(cell[0], *locks).fetch_add(1);
           as::atomic_ref<Bits>(cell[1], *locks).store_max(Bits(self.id) << 64);
           // A table is ignored for a word, so references with and without one may be mixed.
           ++(self.id % 2 == 0 ? as::atomic_ref<int>(*count, *locks) : as::atomic_ref<int>(*count));
         });
  expect(cells[0], (Bits(1) << 64) + 118);
  expect(cells[1], Bits(127) << 64);
  expect(narrow[0], 128);
#endif
}

template <class T>
void wait_and_notify() {
  require_progress();
  const Buffer<T> flags(4);
  const Buffer<int> message(1);
  launch({1, 128}, flags, message, [] SUITE_DEVICE(Thread self, T* flag, int* payload) {
    if (self.id == 0) {
      as::wait(flag, T(0), as::order::acquire);
      self.expect(*payload, 42);
    } else if (self.id == 64) {
      // A change to a neighbour must not end the wait.
      for (int i = 0; i < 200; ++i) as::fetch_add(flag + 1, T(1));
      *payload = 42;
      as::store(flag, T(1), as::order::release);
      as::notify_one(flag);
    }
  });
}

void waiters_take_turns() {
  require_progress();
  const Buffer<as::atomic<unsigned>> turns(1);
  const Buffer<unsigned> history(1);
  launch({1, 128}, turns, history,
         [] SUITE_DEVICE(Thread self, as::atomic<unsigned> * turn, unsigned* plain) {
           if (self.id % 64 != 0) return;
           for (unsigned mine = self.id / 64; mine < 100; mine += 2) {
             if (mine > 0) turn->wait(mine - 1);
             self.expect((*plain)++, mine);
             ++*turn;
             turn->notify_all();
           }
         });
  expect(history[0], 100);
}

// Each waiter paces itself in another way, and none is notified.
void wait_until_gives_the_value() {
  require_progress();
  const Buffer<as::atomic<unsigned>> counts(1);
  const Buffer<int> message(1);
  launch({1, 128}, counts, message, [] SUITE_DEVICE(Thread self, as::atomic<unsigned> * count, int* payload) {
    const auto is_large = [](unsigned value) { return value >= 50; };
    const as::time_limit limit(10'000'000'000);
    if (self.id == 64) {
      for (int i = 0; i < 49; ++i) count->fetch_add(1, as::order::relaxed);
      *payload = 42;
      count->store(77, as::order::release);
    } else if (self.id < 3) {
      const as::backoff chosen{100, self.id == 1 ? 0U : 20'000U};
      self.expect(self.id == 0 ? count->wait_until(is_large, as::order::acquire, limit)
                               : count->wait_until(is_large, chosen, limit, as::memory_order_acquire),
                  77);
      self.expect(*payload, 42);
    }
  });
}

void waits_give_up_in_time() {
  const Buffer<int> cells{5};
  const auto start = std::chrono::steady_clock::now();
  launch({1, 2}, cells, std::chrono::milliseconds(20),
         [] SUITE_DEVICE(Thread self, const int* cell, std::chrono::milliseconds duration) {
           const as::time_limit limit(duration), none(0);
           self.check(!as::wait(cell, 5, limit));
           self.check(as::wait(cell, 4, none) && !as::wait(cell, 5, none));
           // A sleep must not outlast the limit.
           self.expect(as::wait_until(cell, [](int x) { return x < 0; }, as::backoff{0, ~0U}, limit), 5);
           as::atomic<Record> locked{};
           self.check(!locked.wait(Record{}, none) && locked.wait(Record{{0, 0, 0, 1}}, none));
         });
  // AMD's limits count cycles, so they are only roughly right.
  check(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(25),
        "two waits took their time");
}

// The size is known only at run time, and the last word is not part of the table.
void lock_table_of_any_size() {
  for (const unsigned slots : {1U, 5U, 5000U}) {
    const Buffer<unsigned> words(slots + 1);
    const Buffer<Record> records(7);
    launch({4, 70}, records, as::lock_table_ref(words.data(), slots),
           [] SUITE_DEVICE(Thread self, Record * record, as::lock_table_ref locks) {
             const as::atomic_ref<Record> cell(record[self.id % 7], locks);
             advance(self, cell);
             const Record seen = cell.load(as::order::acquire);
             self.expect(seen.fields[3], 4 * seen.fields[0]);
           });
    for (const Record& record : records.read()) expect(record.fields[3], 160);
    expect(words[slots], 0);
  }
}

#if SUITE_CUDA_SYNTAX
// No notification crosses between processors, so each side has to notice the other's store by itself.
__global__ void answer(int* mailbox) {
  as::wait(mailbox, 0);
  as::store(mailbox + 1, as::load(mailbox) + 1);
}

void waiting_between_cpu_and_gpu() {
  const Buffer<int> mailbox(2, true);
  // In a thread of its own, since a launch can block, as it does under a debugger.
  std::thread cpu([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    as::store(mailbox.data(), 41);
    as::wait(mailbox.data() + 1, 0);
  });
  answer<<<1, 1>>>(mailbox.data());
  finish();
  cpu.join();
  expect(as::load(mailbox.data() + 1), 42);
}
#endif

/// The last thread to arrive sees what all the others wrote, whatever carries out the update.
template <class T, class Op, class... Policies>
void last_arrival_sees_all(T initial, T operand, T last) {
  constexpr unsigned threads = 96;
  const Buffer<T> cells{initial, initial, initial, initial};
  const Buffer<unsigned> slots(threads), seen(1);
  launch({3, threads / 3}, cells, operand, last, slots, seen,
         [] SUITE_DEVICE(Thread self, T* cell, T step, T goal, unsigned* slot, unsigned* sum) {
           slot[self.id] = 1;
           if (as::op_fetch<Op>(cell, step, as::order::acq_rel, as::scope::device, Policies{}...) != goal)
             return;
           for (unsigned i = 0; i < self.total; ++i) *sum += slot[i];
         });
  expect(seen[0], threads);
}

void updates_publish_plain_data() {
  using Contended = as::policy::contended_t;
  last_arrival_sees_all<int, as::op::add>(0, 1, 96);
  last_arrival_sees_all<int, as::op::sub, Contended>(96, 1, 0);
  last_arrival_sees_all<std::uint8_t, as::op::add>(0, 1, 96);
  last_arrival_sees_all<double, as::op::mul>(1, 2, 0x1p96);
  last_arrival_sees_all<float, as::op::add, Contended>(0, 1, 96);
}

template <class T>
void wide_store_publishes_plain_data() {
  require_wide_atomics();
  const Buffer<T> flags(1);
  const Buffer<int> message(1);
  launch(
      {1, 128}, flags, message,
      [] SUITE_DEVICE(Thread self [[maybe_unused]], T* flag [[maybe_unused]], int* payload [[maybe_unused]]) {
        if constexpr (sizeof(T) != 16 || has_wide_atomics) {
          if (self.id == 0) {
            as::wait(flag, 0, as::order::acquire);
            self.expect(*payload, 42);
          } else if (self.id == 64) {
            *payload = 42;
            as::store(flag, T(1) << 64, as::order::release);
          }
        }
      });
}

const Scenario scenarios[] = {
    {"a lock does not hang a diverged warp", lock_in_a_diverged_warp},
    {"the primitives of a locked atomic", locked_primitives},
    {"locked atomics from an array of pointers", locked_atomics_from_an_array_of_pointers},
    {"a lock table of one slot", lock_table_guards_references<1>},
    {"a lock table of four slots", lock_table_guards_references<4>},
    {"a lock table of a size chosen at run time", lock_table_of_any_size},
    {"a lock table serves 128-bit integers", lock_table_serves_wide_integers},
    {"wait and notify on a word", wait_and_notify<int>},
    {"wait and notify on a byte", wait_and_notify<std::uint8_t>},
    {"wait and notify on a double", wait_and_notify<double>},
    {"two waiters take turns", waiters_take_turns},
    {"wait_until gives the value that it found", wait_until_gives_the_value},
    {"waits give up in time", waits_give_up_in_time},
#if SUITE_CUDA_SYNTAX
    {"the CPU and the GPU wait for each other", waiting_between_cpu_and_gpu},
#endif
    {"updates publish plain data", updates_publish_plain_data},
    {"a 16-byte store publishes plain data", wide_store_publishes_plain_data<Bits>},
};

}  // namespace
}  // namespace suite
