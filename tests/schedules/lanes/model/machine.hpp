// The state of the simulated threads, and the moves that change it. Memory is sequentially consistent.
#pragma once

#include <cstdint>
#include <vector>

#include "search.hpp"
#include "threads.hpp"

namespace schedules {

/// One thread makes its access, or some lanes leave a meeting together. With no threads, time passes.
struct Move {
  Step step;
  unsigned threads;
};

struct Thread {
  char* stack_pointer = nullptr;
  /// A hash of all that it has been told. Its code is deterministic, so this names its state.
  std::uint64_t history = 0;

  // What it is paused at.
  Step step = Step::end;
  Mask members = 0;
  int from = 0;
  std::uint64_t value = 0;
  /// The cell of an access, or the site of a meeting.
  const void* address = nullptr;
  std::uint64_t answer = 0;

  /// Its last access, if that changed nothing.
  struct Look {
    const void* cell = nullptr;
    std::size_t bytes = 0;
    std::uint64_t value = 0;
    bool was_in_vain = false;
  } look;
};

struct State {
  Thread threads[most_threads];
  int writes = 0;
  /// How often time has had to pass: in all, and since the last write.
  int stalls = 0, stalls_in_a_row = 0;
  const char* finding = nullptr;
};

namespace machine {

/// Runs each thread up to its first pause.
void start(const Program& program);

const State& state();
std::uint64_t hash_of_state();

/// Empty once all threads have ended.
std::vector<Move> possible_moves();
void make(Move move);

/// The state, the program's memory, and the stacks.
class Snapshot {
 public:
  Snapshot();
  void restore() const;

 private:
  State state_;
  std::vector<char> bytes_;
};

}  // namespace machine
}  // namespace schedules
