// Tries every schedule of a small program.
#pragma once

#include <cstddef>
#include <string>

namespace schedules {

struct Bytes {
  void* start = nullptr;
  std::size_t size = 0;
};

struct Program {
  /// All that the threads write, apart from their stacks.
  Bytes memory;
  /// The part of it that the library reads without atomics. The search takes each thread to have seen all of
  /// it.
  Bytes plain_data;
  void (*run)(int thread);
  /// Judges the memory once all threads have ended.
  bool (*is_right)();
  /// Whether all lanes of a warp that can meet always do. Otherwise any subset of them may.
  bool in_lockstep;
  /// A bit for each thread that runs.
  unsigned threads = 0;
};

struct Outcome {
  std::size_t states = 0;
  /// The fewest accesses that changed memory, in any schedule that ended.
  int fewest_writes = 1 << 30;
  /// What went wrong first, if anything did, and the steps that led there.
  std::string finding, schedule;
};

Outcome search(const Program& program);

}  // namespace schedules
