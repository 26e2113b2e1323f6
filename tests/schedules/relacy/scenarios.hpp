// Three threads hand plain data to each other through one object. Relacy reports a race on it if an order is
// too weak.
#pragma once

#include "model.hpp"

namespace schedules {

namespace as = atomsmith;

/// `Object` starts with its word of state, of `WordBytes`.
template <class Derived, class Object, int WordBytes = 4>
struct Scenario : rl::test_suite<Derived, most_threads> {
  Object object;
  ModelledWord word;
  rl::var<int> count, notes[2][most_threads];

  template <class... Arguments>
  explicit Scenario(Arguments... arguments) : object(arguments...) {}

  void before() {
    word.stand_in_for(&object, WordBytes);
    count($) = 0;
    for (auto& round : notes) {
      for (auto& note : round) note($) = 0;
    }
  }

  void increment() { count($) += 1; }
  void write_note(unsigned thread, int round = 0) { notes[round][thread]($) = 1; }

  /// Those of the first so many `threads`.
  void read_notes(int threads, int round = 0) {
    for (int thread = 0; thread < threads; ++thread) RL_ASSERT(notes[round][thread]($) == 1);
  }
};

struct Mutex : Scenario<Mutex, as::mutex<>> {
  void thread(unsigned index) {
    if (index == 0) return object.run([&] { increment(); });
    if (index == 1) object.lock();
    if (index == 2 && !object.try_lock()) return;
    increment();
    object.unlock();
  }
};

template <class Semaphore>
struct SemaphoreAsLock : Scenario<SemaphoreAsLock<Semaphore>, Semaphore> {
  SemaphoreAsLock() : SemaphoreAsLock::Scenario(1) {}

  void thread(unsigned index) {
    if (index != 2) this->object.acquire();
    if (index == 2 && !this->object.try_acquire()) return;
    this->increment();
    this->object.release();
  }
};

struct SemaphoreAsSignal : Scenario<SemaphoreAsSignal, as::counting_semaphore<>> {
  SemaphoreAsSignal() : Scenario(0) {}

  void thread(unsigned index) {
    if (index < 2) {
      write_note(index);
      object.release();
    } else {
      object.acquire();
      object.acquire();
      read_notes(2);
    }
  }
};

struct Latch : Scenario<Latch, as::latch<>> {
  Latch() : Scenario(3) {}

  void thread(unsigned index) {
    write_note(index);
    if (index == 0) return object.count_down();
    object.arrive_and_wait();
    read_notes(3);
  }
};

/// With `Drops`, the last thread leaves in the first phase.
template <bool Drops>
struct Barrier : Scenario<Barrier<Drops>, as::barrier<>, 8> {
  Barrier() : Barrier::Scenario(3) {}

  void thread(unsigned index) {
    for (int round = 0; round < 2; ++round) {
      this->write_note(index, round);
      if (Drops && index == 2) return this->object.arrive_and_drop();
      this->object.arrive_and_wait();
      this->read_notes(Drops ? 3 - round : 3, round);
    }
  }
};

struct Completion;

struct CountPhase {
  Completion* scenario;
  void operator()() const;
};

/// The completion reads what all have written before they arrived, and all read what it writes.
struct Completion : Scenario<Completion, as::barrier<as::thread_scope_system, CountPhase>, 8> {
  Completion() : Scenario(3, CountPhase{this}) {}

  void thread(unsigned index) {
    write_note(index);
    if (index == 2) return object.arrive_and_drop();
    for (int phase = 1; phase <= 2; ++phase) {
      object.arrive_and_wait();
      RL_ASSERT(count($) == phase);
    }
  }
};

inline void CountPhase::operator()() const {
  scenario->read_notes(3);
  scenario->increment();
}

struct Waits : Scenario<Waits, unsigned> {
  Waits() : Scenario(0U) {}

  void thread(unsigned index) {
    if (index == 0) {
      write_note(0);
      as::store(&object, 1U, as::order::release);
      return as::notify_all(&object);
    }
    const auto is_set = [](unsigned value) { return value != 0; };
    if (index == 1) as::wait(&object, 0U, as::order::acquire);
    if (index == 2) as::wait_until(&object, is_set, as::order::acquire);
    read_notes(1);
  }
};

}  // namespace schedules
