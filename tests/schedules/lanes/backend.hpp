// The library on the simulated threads. It has the plan of an AMD GPU, in which many cells are loops or
// rewrites, and the independent lanes of an NVIDIA one. Include this before any header of the library.
#pragma once

#include <atomsmith/detail/backends/host/backend.hpp>
#include <atomsmith/detail/backends/portable_lanes.hpp>
#include <atomsmith/detail/plan/evaluate.hpp>
#include <cstring>

#include "faults.hpp"
#include "model/threads.hpp"

namespace schedules {

namespace as = atomsmith;
namespace detail = atomsmith::detail;

struct Lanes : detail::builtin_bit_counts {
  using mask = Mask;

  static int width() { return warp_width; }
  static int self() { return this_lane(); }

  [[gnu::noipa]] static mask active(const char* caller = __builtin_FUNCTION()) {
    // There the lanes only wait for each other. Independent ones need not, and every later schedule is still
    // open to a lane that goes on alone, so trying the other subsets would only multiply the states.
    if (!is_in_lockstep() && std::strcmp(caller, "sync_running") == 0) return mask{1} << self();
    return meet(__builtin_return_address(0));
  }

  static mask ballot(mask members, bool vote) {
    if (planted == Fault::mask_taken_anew) members = active();
    return mask(collective(Step::ballot, members, vote));
  }
  static detail::bits32 shuffle(mask members, detail::bits32 value, int from) {
    if (planted == Fault::shuffle_stays_home) from = self();
    return detail::bits32(collective(Step::shuffle, members, value, from & (warp_width - 1)));
  }
  static mask match(mask members, detail::bits64 key) {
    return mask(collective(Step::match, members, planted == Fault::match_ignores_key ? 0 : key));
  }
  static void sync(mask members) {
    if (planted != Fault::no_sync) collective(Step::sync, members);
  }
  /// Only for `int`, so that `unsigned` is folded by shuffles.
  static detail::bits32 fold(as::op::add, detail::types::i32, mask members, detail::bits32 value) {
    return detail::bits32(collective(Step::sum, members, value));
  }
};

/// Each warp is a whole block.
struct Launch {
  static unsigned lanes() { return warp_width; }
  static unsigned thread() { return unsigned(this_lane()); }
  static unsigned threads() { return warp_width; }
  static std::size_t block() { return std::size_t(this_thread() / warp_width); }
  static std::size_t blocks() { return most_threads / warp_width; }
  static void sync_block() { collective(Step::sync, (1U << warp_width) - 1); }
  static unsigned sync_block_and_count() { return sync_block(), threads(); }
};

template <class Word, class Change>
Word read_modify_write(Word* cell, Change change) {
  if (planted != Fault::torn_update) return access(cell, change);
  const Word old = read(cell);
  if (change(old) != old) write(cell, Word(change(old)));
  return old;
}

using Row = detail::hip::instruction;

/// A row of the plan's table of instructions.
template <Row Which>
struct Instruction {
  template <class Call, class Type, class Word>
  static Word run(Word* cell) {
    return read(cell);
  }

  template <class Call, class Type, class Word>
  static Word run(Word* cell, Word operand) {
    return read_modify_write(cell, [operand](Word old) { return result<Type>(old, operand); });
  }

  template <class Call, class Type, class Word>
  static bool run(Word* cell, Word& expected, Word desired) {
    const Word wanted = expected;
    expected = read_modify_write(cell, [=](Word old) { return old == wanted ? desired : old; });
    return expected == wanted;
  }

 private:
  template <class Type, class Word>
  static Word result([[maybe_unused]] Word old, Word operand) {
    if constexpr (Which == Row::store || Which == Row::exchange) {
      return operand;
    } else if constexpr (Which == Row::or_) {
      return old | operand;
    } else {
      static_assert(Which == Row::add || Which == Row::add_f32 || Which == Row::global_add_f16x2,
                    "a scenario has reached an instruction that is not modelled");
      return detail::result_of<as::op::add, Type>(old, operand);
    }
  }
};

}  // namespace schedules

namespace atomsmith::detail::simulated {

struct backend : host::backend {
  using target = ::atomsmith::target::gfx90a;
  using lanes = schedules::Lanes;
  using launch = schedules::Launch;
  using parking = void;
  template <int Index>
  using leaf = schedules::Instruction<schedules::Row(Index)>;

  struct clock {
    static bits64 nanoseconds() { return schedules::nanoseconds(); }
  };

  static constexpr bool threads_are_alone = false;
  static constexpr bool lanes_are_independent = true;
  static constexpr bool collectives_are_cheap = CHEAP_COLLECTIVES;

  /// Where matching is a loop, it compares keys through this.
  template <class Lanes>
  static bits32 broadcast(schedules::Mask members, bits32 value, int from) {
    const bits32 theirs = Lanes::shuffle(members, value, from);
    return !collectives_are_cheap && schedules::planted == schedules::Fault::match_ignores_key ? value
                                                                                               : theirs;
  }

  static void give_way() { schedules::give_way(); }
  /// Any thread may be held up at any access anyway.
  static void sleep(unsigned /*nanoseconds*/) {}
  static void report(const char* rule) { schedules::fail(rule); }
  static void trap() { schedules::fail("a trap"); }
};

}  // namespace atomsmith::detail::simulated

// That header chooses `host::backend`. With this one in its place, the scenarios can use the public
// functions.
#define host simulated
#include <atomsmith/detail/backends/current.hpp>
#undef host

static_assert(atomsmith::detail::is_same<atomsmith::detail::backend, atomsmith::detail::simulated::backend>);
