#include "machine.hpp"

#include <algorithm>
#include <cstring>

#include "fiber.hpp"

namespace schedules {
namespace {

Program loaded;
State now;
Stack stacks[most_threads];
char* stack_of_search;
int running;

bool has(unsigned set, int member) { return (set >> member & 1) != 0; }
int first_of_warp(int thread) { return thread - thread % warp_width; }

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15 + 1;
  return hash ^ hash >> 29;
}

std::uint64_t mix(std::uint64_t hash, Bytes bytes) {
  for (std::size_t at = 0; at < bytes.size; at += 8) {
    std::uint64_t word = 0;
    const char* const from = static_cast<char*>(bytes.start) + at;
    if (at + 8 <= bytes.size) std::memcpy(&word, from, 8);
    if (at + 8 > bytes.size) std::memcpy(&word, from, bytes.size - at);
    hash = mix(hash, word);
  }
  return hash;
}

Thread& self() { return now.threads[running]; }

std::uint64_t tell(std::uint64_t value) {
  self().history = mix(self().history, value);
  return value;
}

std::uint64_t pause_at(Step step) {
  self().step = step;
  switch_stacks(&self().stack_pointer, stack_of_search);
  self().history = mix(self().history, loaded.plain_data);
  return tell(self().answer);
}

void resume(int thread, std::uint64_t answer = 0) {
  running = thread;
  self().answer = answer;
  switch_stacks(&stack_of_search, self().stack_pointer);
}

bool is_collective(Step step) { return step != Step::access && step != Step::meeting && step != Step::end; }

bool have_all_come(const Thread* warp, const Thread& one) {
  for (int lane = 0; lane < warp_width; ++lane) {
    const bool is_here = warp[lane].step == one.step && warp[lane].members == one.members;
    if (has(one.members, lane) && !is_here) return false;
  }
  return true;
}

std::uint64_t answer_to(const Thread* warp, const Thread& one) {
  if (one.step == Step::shuffle) return warp[one.from].value;
  std::uint64_t answer = 0;
  for (int lane = 0; lane < warp_width; ++lane) {
    if (!has(one.members, lane)) continue;
    if (one.step == Step::ballot) answer |= warp[lane].value << lane;
    if (one.step == Step::match) answer |= std::uint64_t{warp[lane].value == one.value} << lane;
    if (one.step == Step::sum) answer += warp[lane].value;
  }
  return answer;
}

/// Completes the collective that this thread is in, if it can.
bool complete_collective(int thread) {
  const Thread* const warp = now.threads + first_of_warp(thread);
  if (!is_collective(now.threads[thread].step) || !have_all_come(warp, now.threads[thread])) return false;
  const Mask members = now.threads[thread].members;
  std::uint64_t answers[warp_width] = {};
  for (int lane = 0; lane < warp_width; ++lane) {
    if (has(members, lane)) answers[lane] = answer_to(warp, warp[lane]);
  }
  for (int lane = 0; lane < warp_width; ++lane) {
    if (has(members, lane)) resume(first_of_warp(thread) + lane, answers[lane]);
  }
  return true;
}

/// No other thread can tell when a collective completes, so that is no choice, and happens as early as it
/// can.
void complete_collectives() {
  constexpr int most_in_a_row = 10'000;
  for (int thread = 0, completed = 0; thread < most_threads && !now.finding; ++thread) {
    if (!complete_collective(thread)) continue;
    if (++completed > most_in_a_row) now.finding = "a loop of collectives never ends";
    thread = first_of_warp(thread) - 1;
  }
}

bool would_look_in_vain(const Thread& thread) {
  const Thread::Look& look = thread.look;
  return look.was_in_vain && look.cell == thread.address &&
         std::memcmp(look.cell, &look.value, look.bytes) == 0;
}

/// The threads of this one's warp that wait at its site.
unsigned meeting_of(int thread) {
  unsigned present = 0;
  for (int other = first_of_warp(thread); other < first_of_warp(thread) + warp_width; ++other) {
    const Thread& one = now.threads[other];
    if (one.step == Step::meeting && one.address == now.threads[thread].address) present |= 1U << other;
  }
  return present;
}

void add_moves_of_warp(int first, std::vector<Move>& moves) {
  const std::size_t before = moves.size();
  for (int thread = first; thread < first + warp_width; ++thread) {
    const Thread& one = now.threads[thread];
    if (one.step == Step::access && !would_look_in_vain(one)) moves.push_back({Step::access, 1U << thread});
  }
  // In lockstep, a meeting waits for every lane that can still come.
  if (loaded.in_lockstep && moves.size() > before) return;
  for (int thread = first; thread < first + warp_width; ++thread) {
    const unsigned present = meeting_of(thread);
    if (present == 0 || __builtin_ctz(present) != thread) continue;
    for (unsigned subset = present; subset != 0; subset = loaded.in_lockstep ? 0 : (subset - 1) & present) {
      moves.push_back({Step::meeting, subset});
    }
  }
}

void let_time_pass() {
  // Enough for a wait to notice that its time is up, and for its caller to act on that.
  constexpr int most_stalls = 4;
  ++now.stalls;
  if (++now.stalls_in_a_row > most_stalls) now.finding = "deadlock";
  for (Thread& thread : now.threads) thread.look.was_in_vain = false;
}

/// Visits the memory that a `Snapshot` copies.
template <class Visit>
void for_each_live_range(Visit visit) {
  visit(static_cast<char*>(loaded.memory.start), loaded.memory.size);
  for (int thread = 0; thread < most_threads; ++thread) {
    const Thread& one = now.threads[thread];
    if (one.step != Step::end) {
      visit(one.stack_pointer, std::size_t(stacks[thread].end() - one.stack_pointer));
    }
  }
}

}  // namespace

bool is_in_lockstep() { return loaded.in_lockstep; }
int this_thread() { return running; }

Mask meet(const void* site) {
  self().address = site;
  return static_cast<Mask>(pause_at(Step::meeting));
}

std::uint64_t collective(Step step, Mask members, std::uint64_t value, int from) {
  expect(has(members, this_lane()), "a lane is not in the mask of its collective");
  expect(step != Step::shuffle || has(members, from), "a shuffle reads a lane outside its mask");
  self().members = members;
  self().value = value;
  self().from = from;
  return pause_at(step);
}

void dawdle() {
  self().look = {};
  pause_at(Step::access);
}

void give_way() { self().look.was_in_vain = self().look.cell != nullptr; }

std::uint64_t nanoseconds() {
  constexpr std::uint64_t hour = 3'600'000'000'000;
  return tell(std::uint64_t(now.stalls) * hour);
}

void forget_all_but(int position) {
  self().history = mix(mix(1, std::uint64_t(position)), loaded.plain_data);
  self().look = {};
}

void fail(const char* finding) {
  if (!now.finding) now.finding = finding;
  pause_at(Step::end);
}

void before_access(const void* cell) {
  const auto offset = std::uintptr_t(cell) - std::uintptr_t(loaded.memory.start);
  expect(offset < loaded.memory.size, "an access is outside the scenario's memory");
  self().address = cell;
  pause_at(Step::access);
}

void after_access(std::size_t bytes, std::uint64_t old, std::uint64_t value) {
  tell(old);
  if (value == old) {
    self().look = {self().address, bytes, old};
  } else {
    self().look = {};
    ++now.writes;
    now.stalls_in_a_row = 0;
  }
}

namespace machine {

void start(const Program& program) {
  loaded = program;
  now = {};
  for (int thread = 0; thread < most_threads; ++thread) {
    if (!has(loaded.threads, thread)) continue;
    now.threads[thread].stack_pointer = stacks[thread].start([] {
      loaded.run(running);
      pause_at(Step::end);
    });
    resume(thread);
  }
  complete_collectives();
}

const State& state() { return now; }

std::uint64_t hash_of_state() {
  std::uint64_t hash = mix(0, loaded.memory);
  for (const int count : {now.writes, now.stalls, now.stalls_in_a_row}) {
    hash = mix(hash, std::uint64_t(count));
  }
  for (const Thread& thread : now.threads) {
    hash = thread.step == Step::end ? mix(hash, 0) : mix(mix(hash, thread.history), thread.look.was_in_vain);
  }
  return hash;
}

std::vector<Move> possible_moves() {
  std::vector<Move> moves;
  for (int first = 0; first < most_threads; first += warp_width) add_moves_of_warp(first, moves);
  const auto is_paused = [](const Thread& thread) { return thread.step != Step::end; };
  if (moves.empty() && std::any_of(now.threads, now.threads + most_threads, is_paused)) moves.push_back({});
  return moves;
}

void make(Move move) {
  if (move.threads == 0) let_time_pass();
  for (int thread = 0; thread < most_threads; ++thread) {
    if (has(move.threads, thread)) resume(thread, move.threads >> first_of_warp(thread));
  }
  complete_collectives();
}

Snapshot::Snapshot() : state_(now) {
  std::size_t total = 0;
  for_each_live_range([&](char*, std::size_t size) { total += size; });
  bytes_.reserve(total);
  for_each_live_range(
      [&](char* start, std::size_t size) { bytes_.insert(bytes_.end(), start, start + size); });
}

void Snapshot::restore() const {
  now = state_;
  const char* saved = bytes_.data();
  for_each_live_range([&](char* start, std::size_t size) {
    std::memcpy(start, saved, size);
    saved += size;
  });
}

}  // namespace machine
}  // namespace schedules
