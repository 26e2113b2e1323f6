// How a scenario is written. It is a class whose members are all the memory that its threads share:
//
//     void call(Call call)     what a thread does for each of its calls
//     bool is_right()          judges the members once all threads have ended
//     Bytes plain_data()       optional: what the library reads without atomics
#pragma once

#include <new>
#include <vector>

#include "faults.hpp"
#include "model/search.hpp"
#include "model/threads.hpp"

namespace schedules {

constexpr int most_calls = 6;

struct Call {
  /// Counts the calls of all threads from zero, and those of one thread in their order.
  int number;
  int thread;
  /// Which of two objects it is for.
  int key;

  /// No two sets of calls have the same sum of these.
  unsigned bit() const { return 1U << number; }
};

/// The calls of the search that is running.
inline std::vector<Call> calls;

/// The sum of the bits of the calls for this key.
inline unsigned bits_for(int key) {
  unsigned total = 0;
  for (const Call& call : calls) total += call.key == key ? call.bit() : 0;
  return total;
}

struct Plan {
  const char* name;
  /// Who calls, as in "a ?b - a | b". Each word is a lane, and `|` starts the second warp. Each letter is a
  /// call for the key `a` or `b`, and `?` tries both. A lane with `-` is not running.
  std::vector<const char*> casts;
  /// The controls: with each of these planted, the search must find something.
  std::vector<Fault> catches;
  /// If not zero, some schedule must get by with so few writes. That shows that lanes do combine their calls.
  int fewest_writes = 0;
  /// For a misuse, a part of what the search must find.
  const char* must_find = nullptr;
};

struct Scenario {
  Plan plan;
  /// Makes the scenario's memory anew.
  Program (*prepare)();
};

inline std::vector<Scenario> scenarios;

/// The base of a scenario.
struct Shared {
  static constexpr bool in_lockstep = false;

  Bytes plain_data() { return {}; }
};

template <class Memory>
Program prepare() {
  alignas(Memory) static char bytes[sizeof(Memory)];
  static Memory* memory;
  memory = new (bytes) Memory();
  const auto run = [](int thread) {
    for (const Call& call : calls) {
      if (call.thread != thread) continue;
      forget_all_but(call.number);
      memory->call(call);
    }
  };
  return {{bytes, sizeof bytes},
          memory->plain_data(),
          run,
          [] { return memory->is_right(); },
          Memory::in_lockstep};
}

/// A constant of this type adds a scenario to the program.
template <class Memory>
struct Explored {
  explicit Explored(const Plan& plan) { scenarios.push_back({plan, prepare<Memory>}); }
};

}  // namespace schedules
