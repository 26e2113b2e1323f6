// A warp of any width on one CPU thread. Each lane is a coroutine, and a seeded scheduler interleaves the
// lanes at every collective and every atomic instruction.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/random.hpp"

namespace suite {

class SimulatedWarp {
 public:
  using Mask = std::uint64_t;

  enum class Wait { none, convergence, ballot, shuffle, sync, ended };

  /// With `splits`, lanes that could converge sometimes do not, as on an NVIDIA GPU.
  SimulatedWarp(int width, bool splits, std::uint64_t seed) : lanes_(width), splits_(splits), random_(seed) {}

  static inline SimulatedWarp* current = nullptr;
  /// Read-modify-write instructions so far.
  unsigned updates = 0;
  /// After so many switches between lanes, they count as hung.
  unsigned most_turns = 5'000'000;
  /// These lanes never converge with the rest.
  Mask other_warp = 0;

  /// Runs `body(lane)` in the lanes of `launched`. Gives the first rule of collectives that was broken.
  std::string run(Mask launched, std::function<void(int)> body) {
    current = this;
    body_ = std::move(body);
    for (int lane = 0; lane < width(); ++lane) start(lane, has(launched, lane));
    for (unsigned turn = 0; fault_.empty(); ++turn) {
      if (turn == most_turns) return "the lanes never finished";
      Mask ready = waiting(Wait::none);
      for (const Mask part : {other_warp, ~other_warp}) {
        if ((ready & part) == 0) ready |= converge(part);
      }
      if (ready == 0) return lane_count(waiting(Wait::ended)) == width() ? "" : "the lanes deadlocked";
      self_ = pick(ready);
      swapcontext(&scheduler_, &lanes_[self_].context);
    }
    return fault_;
  }

  int width() const { return int(lanes_.size()); }
  int self() const { return self_; }

  void yield() { swapcontext(&lanes_[self_].context, &scheduler_); }

  /// Ends the run of all lanes.
  void stop(const char* cause) {
    fault_ = cause;
    yield();
  }

  /// The lanes that are at the same place in the code.
  Mask active(const void* place) {
    lanes_[self_].place = place;
    lanes_[self_].wait = Wait::convergence;
    yield();
    return lanes_[self_].result;
  }

  Mask collective(Wait kind, Mask members, std::uint32_t value = 0, int from = 0) {
    Lane& lane = lanes_[self_];
    lane.wait = kind;
    lane.members = members;
    lane.value = value;
    lane.from = from;
    if (!has(members, self_)) fault_ = "a lane was not in the mask of its collective";
    if (kind == Wait::shuffle && !has(members, from)) fault_ = "a shuffle read a lane outside its mask";
    if (fault_.empty()) complete(lane);
    yield();
    return lane.result;
  }

 private:
  static constexpr std::size_t stack_bytes = 1 << 15;

  struct Lane {
    ucontext_t context;
    Wait wait;
    const void* place;
    Mask members, result;
    std::uint32_t value;
    int from;
  };

  static bool has(Mask mask, int lane) { return lane >= 0 && lane < 64 && (mask >> lane & 1); }
  static int lane_count(Mask mask) { return __builtin_popcountll(mask); }

  static void enter() {
    current->body_(current->self_);
    current->lanes_[current->self_].wait = Wait::ended;
  }

  void start(int index, bool is_launched) {
    static std::vector<char> stacks(64 * stack_bytes);
    Lane& lane = lanes_[index];
    lane.wait = is_launched ? Wait::none : Wait::ended;
    getcontext(&lane.context);
    lane.context.uc_stack = {&stacks[index * stack_bytes], 0, stack_bytes};
    lane.context.uc_link = &scheduler_;
    makecontext(&lane.context, enter, 0);
  }

  Mask waiting(Wait kind) const {
    Mask mask = 0;
    for (int lane = 0; lane < width(); ++lane) mask |= Mask(lanes_[lane].wait == kind) << lane;
    return mask;
  }

  int pick(Mask lanes) {
    for (unsigned skipped = random_.below(lane_count(lanes)); skipped > 0; --skipped) lanes &= lanes - 1;
    return __builtin_ctzll(lanes);
  }

  /// Releases the members of a collective if all of them have reached it.
  void complete(const Lane& last) {
    const Mask members = last.members;
    if ((waiting(last.wait) & members) != members) return;
    Mask votes = 0;
    for (int lane = 0; lane < width(); ++lane) {
      if (!has(members, lane)) continue;
      if (lanes_[lane].members != members) return;
      votes |= Mask(lanes_[lane].value != 0) << lane;
    }
    for (int index = 0; index < width(); ++index) {
      if (!has(members, index)) continue;
      Lane& lane = lanes_[index];
      lane.result = lane.wait == Wait::shuffle ? lanes_[lane.from].value : votes;
      lane.wait = Wait::none;
    }
  }

  /// Once no lane of a `part` can run, releases each group of its lanes that asked who is active at one
  /// place.
  Mask converge(Mask part) {
    const Mask asking = waiting(Wait::convergence) & part;
    for (Mask left = asking; left != 0;) {
      const int leader = pick(left);
      const Mask allowed = splits_ && random_.below(3) == 0 ? left & random_.next() : left;
      Mask group = Mask(1) << leader;
      for (int lane = 0; lane < width(); ++lane) {
        if (has(allowed, lane) && lanes_[lane].place == lanes_[leader].place) group |= Mask(1) << lane;
      }
      for (int lane = 0; lane < width(); ++lane) {
        if (!has(group, lane)) continue;
        lanes_[lane].result = group;
        lanes_[lane].wait = Wait::none;
      }
      left &= ~group;
    }
    return asking;
  }

  std::vector<Lane> lanes_;
  bool splits_;
  Random random_;
  ucontext_t scheduler_{};
  std::function<void(int)> body_;
  std::string fault_;
  int self_ = 0;
};

}  // namespace suite
