// What a simulated thread can ask of the machine. It runs undisturbed until it makes an atomic access, asks
// which lanes are active, or enters a collective. There it pauses, and the search decides who goes on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace schedules {

/// Threads 0 to 3 are the lanes of one warp, and the rest are those of a second one.
constexpr int warp_width = 4, most_threads = 2 * warp_width;

/// A bit for each lane of a warp.
using Mask = unsigned;

enum class Step { access, meeting, ballot, shuffle, match, sum, sync, end };

bool is_in_lockstep();
int this_thread();
inline int this_lane() { return this_thread() % warp_width; }

/// Waits at this `site` of the code, and gives the lanes that leave it together.
Mask meet(const void* site);

/// Waits until all `members` have come with the same step and mask. Only a shuffle reads `from` a lane.
std::uint64_t collective(Step step, Mask members, std::uint64_t value = 0, int from = 0);

/// Lets the other threads get ahead. Without it, what a scenario does before its first access is done at
/// once.
void dawdle();

/// Says that the last access was a look in vain. The thread repeats it only once the value has changed, or no
/// other thread can move. That keeps the schedules of a polling loop finite.
void give_way();

/// The time, which stands still until no thread can move.
std::uint64_t nanoseconds();

/// Says that this thread has kept nothing of its past but this `position` in its program. Schedules that
/// differ only in how it got there are then followed once.
void forget_all_but(int position);

/// Ends the search with this finding.
void fail(const char* finding);

inline void expect(bool condition, const char* finding) {
  if (!condition) fail(finding);
}

void before_access(const void* cell);
void after_access(std::size_t bytes, std::uint64_t old, std::uint64_t now);

/// Replaces the cell's value by `change(old)` in one step, and gives the old one.
template <class Word, class Change>
Word access(Word* cell, Change change) {
  before_access(cell);
  const Word old = *cell;
  *cell = static_cast<Word>(change(old));
  after_access(sizeof(Word), old, *cell);
  return old;
}

template <class Word>
Word read(Word* cell) {
  return access(cell, [](Word old) { return old; });
}

template <class Word>
void write(Word* cell, Word value) {
  access(cell, [value](Word) { return value; });
}

}  // namespace schedules
