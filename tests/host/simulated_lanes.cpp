// The lane algorithms on 64 and 32 simulated lanes, with the plan of an AMD GPU.
#include <algorithm>
#include <atomsmith/sync.hpp>
#include <utility>

#include "checks/history.hpp"
#include "harness/library.hpp"
#include "harness/report.hpp"
#include "simulated_collectives.hpp"

namespace suite {
namespace {

/// It has the few instructions that these tests reach, and bytes go through their word.
struct Backend : detail::host::backend {
  using target = as::target::gfx90a;
  using lanes = Lanes;
  using parking = void;
  using clock = void;

  static constexpr bool counts_cycles = true;
  /// Advances quickly, so that retry loops also take their pauses.
  static std::uint32_t cycles() {
    static std::uint32_t now = 0;
    return now += 100;
  }
  static void sleep(unsigned /*nanoseconds*/) { warp().yield(); }
  static void report(const char* rule) { warp().stop(rule); }

  static constexpr bool numbers_warps = true;
  static std::size_t warp_number() { return 7; }

  template <int Index>
  struct leaf {
    using Instruction = detail::hip::instruction;
    static constexpr auto which = Instruction(Index);

    template <class Call, class Type, class Word>
    static Word run(Word* cell) {
      warp().yield();
      return *cell;
    }

    template <class Call, class Type, class Word>
    static Word run(Word* cell, Word operand) {
      const Word old = run<Call, Type>(cell);
      ++warp().updates;
      if constexpr (which == Instruction::add) {
        *cell += operand;
      } else if constexpr (which == Instruction::xor_) {
        *cell ^= operand;
      } else {
        static_assert(which == Instruction::exchange || which == Instruction::store);
        *cell = operand;
      }
      return old;
    }

    template <class Call, class Type, class Word>
    static bool run(Word* cell, Word& expected, Word desired) {
      const Word old = run<Call, Type>(cell);
      ++warp().updates;
      if (old == expected) *cell = desired;
      return old == std::exchange(expected, old);
    }
  };
};

static_assert(!std::is_constructible_v<detail::lane_set<Backend>, Mask>, "a bare mask may not last");

using Plain = detail::amended_t<detail::default_call<>, as::space::global_t>;
using Contended = detail::amended_t<Plain, as::order::relaxed_t, as::policy::contended_t>;
using Reducing = Contended::with_form<detail::form_id::store>;

template <class Op, class Call, class T>
T modify(T* cell, T operand) {
  using Type = detail::planned_type<Op, T>;
  return detail::direct_place<T, alignof(T), Backend>{cell}.template modify<Op, Type, Call>(
      from_bits<typename Type::bits>(bits_of(operand)));
}

constexpr unsigned trials = 90, cell_count = 64;

/// Full warps, partial ones, the two ends alone, and scattered lanes.
Mask lanes_for(unsigned trial, int width, Random& random) {
  const Mask all = ~Mask(0) >> (64 - width), top = Mask(1) << (width - 1);
  const Mask choices[] = {all, all >> random.below(width), top | 1, all & ~(all >> width / 2),
                          (all & random.next()) | top};
  return choices[trial % 5];
}

void judge_trial(unsigned trial, const std::string& fault, bool is_right, Place place = Place::here()) {
  const std::string name = "trial " + std::to_string(trial) + ": ";
  check(fault.empty() && is_right, name + (fault.empty() ? "wrong values" : fault), place);
  count("simulated warps run");
}

/// `call(cell, operand)` must act as `apply(old, operand)` and, if `returns_old`, return what it replaced.
template <class T, class Call, class Apply>
void check_lanes(bool returns_old, Call call, Apply apply) {
  for (unsigned trial = 0; trial < trials; ++trial) {
    Random random(trial);
    const int width = trial % 7 == 6 ? 32 : 64;
    const unsigned spreads[] = {1, 1, 2, 5, 16, cell_count}, spread = spreads[trial / 5 % 6];
    const bool diverges = trial >= trials / 2;
    alignas(8) T cells[cell_count], totals[cell_count];
    std::fill_n(cells, cell_count, T(3));
    std::fill_n(totals, cell_count, T(3));
    std::vector<Transition> histories[cell_count];

    const unsigned run_length = trial % 3 == 0 ? 3 + random.below(20) : 0;

    const auto step = [&] {
      // Runs come back to a cell when the spread is small, so equal keys are not always neighbours.
      const unsigned cell = run_length ? unsigned(warp().self()) / run_length % spread : random.below(spread);
      const T operand = T(2 * random.below(50) + 1) / (std::is_integral_v<T> || !returns_old ? 1 : 10);
      const T old = call(cells + cell, operand);
      histories[cell].push_back({bits_of(old), bits_of(T(apply(old, operand)))});
      totals[cell] = T(apply(totals[cell], operand));
    };
    const std::string fault =
        SimulatedWarp(width, diverges, trial).run(lanes_for(trial, width, random), [&](int lane) {
          for (int steps = diverges ? 1 + lane % 3 : 1; steps > 0; --steps) step();
        });

    bool is_right = true;
    for (unsigned cell = 0; cell < cell_count; ++cell) {
      is_right &= returns_old ? is_serial_history(bits_of(T(3)), histories[cell], bits_of(cells[cell]))
                              : cells[cell] == totals[cell];
    }
    judge_trial(trial, fault, is_right);
  }
}

template <class Op, class Call, class T, class Apply>
void check_operation(Apply apply) {
  check_lanes<T>(Call::form == detail::form_id::fetch, modify<Op, Call, T>, apply);
}

void native_adds() {
  check_operation<as::op::add, Contended, std::uint32_t>(std::plus<>());
  check_operation<as::op::add, Reducing, std::uint64_t>(std::plus<>());
}

void folding_loops() {
  check_operation<as::op::mul, Plain, std::uint64_t>(std::multiplies<>());
  check_operation<as::op::add, Reducing, double>(std::plus<>());
  check_operation<as::op::max, Reducing, int>([](int a, int b) { return std::max(a, b); });
}

void chaining_loops() {
  check_operation<as::op::add, Plain, float>(std::plus<>());
  check_operation<as::op::nand, Contended, std::uint32_t>(
      [](std::uint32_t a, std::uint32_t b) { return ~(a & b); });
}

void bytes_by_word() {
  check_operation<as::op::add, Contended, std::uint8_t>(std::plus<>());
  check_operation<as::op::nand, Plain, std::uint16_t>([](int a, int b) { return ~(a & b); });
}

void bitwise_bytes() {
  using OnDevice = detail::amended_t<Plain, as::space::device_memory_t, as::form::store_t>;
  check_operation<as::op::bit_xor, OnDevice, std::uint8_t>(std::bit_xor<>());
  check_operation<as::op::bit_xor, OnDevice, std::uint16_t>(std::bit_xor<>());
}

void users_functions() {
  const auto apply = [](unsigned old, unsigned operand) { return old * 5 + operand; };
  const auto call = [apply](unsigned* cell, unsigned operand) {
    const auto function = [=](unsigned old) { return apply(old, operand); };
    return detail::direct_place<unsigned, 4, Backend>{cell}.fetch_update<Plain>(function);
  };
  check_lanes<unsigned>(true, call, apply);
}

void locks() {
  const auto call = [](unsigned* cell, unsigned operand) {
    static detail::bits32 slots[3];
    const auto slowly = [operand](unsigned old) {
      warp().yield();
      return old + operand;
    };
    return detail::locked_place<unsigned, Backend>{cell, &slots[std::uintptr_t(cell) % 3]}
        .fetch_update<Plain>(slowly);
  };
  check_lanes<unsigned>(true, call, std::plus<>());
}

/// Runs `code`, and then holds each lane until all that began it together have finished, as lockstep does.
template <class Code>
void in_lockstep(Code code) {
  const Mask together = Lanes::active();
  code();
  Lanes::sync(together);
}

/// Four mutexes, each with a count that a lane is slow to update.
template <class On = Backend>
struct Mutexes {
  detail::bits32 words[4] = {}, notes[4] = {};
  unsigned counts[4] = {};

  auto at(int index) {
    return detail::mutex_state<On, as::thread_scope_device>{{{words + index, notes + index}}};
  }

  void count(int index) {
    const unsigned old = counts[index];
    warp().yield();
    counts[index] = old + 1;
  }

  template <class Section>
  void run(int index, Section section) {
    const auto whole = [&] { in_lockstep(section); };
    in_lockstep([&] { at(index).run(whole); });
  }

  unsigned total() const { return counts[0] + counts[1] + counts[2] + counts[3]; }
};

/// The fault of eight lanes that are expected to hang.
std::string fault_of_few(const std::function<void(int)>& body, unsigned most_turns = 50'000) {
  SimulatedWarp few(64, false, 0);
  few.most_turns = most_turns;
  return few.run(0xFF, body);
}

struct Independent : Backend {
  static constexpr bool lanes_are_independent = true;
};

/// Independent lanes split at random, and their teams for different mutexes go their own ways.
template <class On>
void mutexes_nest() {
  constexpr bool splits = On::lanes_are_independent;
  for (unsigned trial = 0; trial < 20; ++trial) {
    Random random(trial);
    const int width = splits || trial % 4 == 3 ? 32 : 64, spread = 1 + int(trial % 3);
    Mutexes<On> mutexes;
    const auto run = [&](int index, auto section) {
      splits ? mutexes.at(index).run(section) : mutexes.run(index, section);
    };
    unsigned wanted = 0;
    const std::string fault =
        SimulatedWarp(width, splits, trial).run(lanes_for(trial, width, random), [&](int lane) {
          for (int turn = 0; turn < lane % 3; ++turn, wanted += 2) {
            const int index = (lane + turn) % spread;
            run(index, [&] {
              mutexes.count(index);
              run(index + 1, [&] { mutexes.count(index + 1); });
            });
          }
        });
    judge_trial(trial, fault, mutexes.total() == wanted);
  }
}

template <class On>
std::string fault_of_nesting() {
  Mutexes<On> mutexes;
  return fault_of_few([&](int lane) { mutexes.run(lane % 2, [&] { mutexes.run(lane % 2 + 1, [] {}); }); });
}

void the_controls_of_lockstep_fail() {
  check(fault_of_nesting<Backend>().empty(), "one mutex at a time ends within the controls' limit");
  check(!fault_of_nesting<Independent>().empty(),
        "a warp that holds two mutexes at once hangs when calls nest");

  Mutexes<> mutexes;
  const auto lock_and_unlock = [&](int) {
    in_lockstep([&] { mutexes.at(0).take({}); });
    mutexes.at(0).leave();
  };
  check(!fault_of_few(lock_and_unlock).empty(), "lanes that each poll for the lock hang");
  check(fault_of_few([&](int) { mutexes.count(1); }).empty() && mutexes.counts[1] < 8,
        "no lock loses updates");
}

template <bool Binary>
std::string fault_of_acquiring(unsigned units) {
  detail::bits32 note = 0;
  const detail::semaphore_state<Backend, as::thread_scope_device, unsigned, Binary> semaphore{
      {{&units, &note}}};
  return fault_of_few([&](int) { semaphore.take(), semaphore.give(1); }, 5'000'000);
}

void a_deadlock_in_lockstep_traps() {
  const auto expect_trap = [](const std::string& fault, const char* what) {
    check(fault.find("use mutex.run") != std::string::npos, what + (": " + fault));
  };
  Mutexes<> locked, tried, tried_once;
  expect_trap(fault_of_few([&](int lane) { locked.at(lane / 2).take(); }), "lock");
  const auto keep_trying = [&](int) {
    in_lockstep([&] {
      while (!tried.at(0).try_once()) {
      }
    });
  };
  expect_trap(fault_of_few(keep_trying, 5'000'000), "a loop around try_lock");
  expect_trap(fault_of_acquiring<true>(1), "acquire");
  check(fault_of_acquiring<false>(8).empty(), "a unit for each lane is no deadlock");

  // More failures than the watch allows in one hold, but each hold ends.
  const auto try_or_go_on = [&](int) {
    for (int turn = 0; turn < 5000; ++turn) {
      bool won = false;
      in_lockstep([&] { won = tried_once.at(0).try_once(); });
      in_lockstep([&] { won ? tried_once.at(0).leave() : void(); });
    }
  };
  check(fault_of_few(try_or_go_on, 5'000'000).empty(), "try_lock with no loop around it");
}

/// Each half of the lanes stands for a warp, and they want four mutexes in opposite orders.
void warps_lock_in_opposite_orders() {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Mutexes<> mutexes;
    const auto add_to = [&](int index) {
      in_lockstep([&] { mutexes.at(index).take(); });
      in_lockstep([&] { mutexes.count(index), mutexes.at(index).leave(); });
    };
    SimulatedWarp both(64, false, seed);
    both.most_turns = 200'000;
    both.other_warp = 0x0F;
    const std::string fault = both.run(0xFF, [&](int lane) { add_to(lane < 4 ? lane : 7 - lane); });
    check(fault.empty() && mutexes.total() == 8, "seed " + std::to_string(seed) + ": " + fault);
  }
}

template <bool Completes, as::thread_scope Scope>
void barriers_in_lockstep() {
  using Barrier = detail::barrier_state<Backend, Scope, Completes>;
  for (unsigned trial = 0; trial < 10; ++trial) {
    Random random(trial);
    const Mask launched = lanes_for(trial, 64, random);
    const auto lanes = unsigned(Lanes::count(launched));
    detail::bits64 word = Barrier::start(lanes) + lanes;
    const Barrier barrier{{{&word, nullptr}}};
    unsigned arrivals = 0, completions = 0, early = 0;
    const auto complete = [&] { ++completions; };
    const std::string fault = SimulatedWarp(64, false, trial).run(launched, [&](int) {
      for (unsigned phase = 1; phase <= 3; ++phase) {
        detail::bits64 token = 0;
        ++arrivals;
        in_lockstep([&] { token = barrier.arrive(Barrier::arrival, complete); });
        in_lockstep([&] { barrier.wait(token); });
        early += arrivals < phase * lanes || completions != (Completes ? phase : 0);
      }
    });
    judge_trial(trial, fault, early == 0);
  }
}

void a_crowd_becomes_one_update() {
  unsigned count = 0;
  double product = 1;
  SimulatedWarp crowd(64, false, 0);
  const std::string fault = crowd.run(~Mask(0), [&](int) {
    modify<as::op::add, Contended>(&count, 1u);
    modify<as::op::mul, Contended>(&product, 2.0);
  });
  check(fault.empty() && count == 64 && product == 0x1p64, "the totals are right " + fault);
  check(crowd.updates == 2, "two calls took " + std::to_string(crowd.updates) + " atomic updates");
}

void the_simulator_notices_misuse() {
  const auto fault_of = [](void (*body)(int)) { return SimulatedWarp(64, false, 0).run(0b111, body); };
  check(fault_of([](int) { Lanes::sync(0b111); }).empty(), "a collective that all reach");
  check(!fault_of([](int) { Lanes::sync(~Mask(0)); }).empty(), "a mask that assumes a full warp");
  check(!fault_of([](int) { Lanes::shuffle(0b111, 0, 5); }).empty(), "a shuffle from an idle lane");
}

const Scenario scenarios[] = {
    {"simulated lanes combine native adds", native_adds},
    {"simulated lanes fold in retry loops", folding_loops},
    {"simulated lanes chain in retry loops", chaining_loops},
    {"simulated lanes combine bytes by word", bytes_by_word},
    {"simulated lanes fold bitwise operations on a word", bitwise_bytes},
    {"simulated lanes chain a user's function", users_functions},
    {"simulated lanes share locks", locks},
    {"mutex.run nests among simulated lanes in lockstep", mutexes_nest<Backend>},
    {"control: other ways to lock fail in lockstep", the_controls_of_lockstep_fail},
    {"a deadlock among simulated lanes in lockstep traps", a_deadlock_in_lockstep_traps},
    {"simulated warps lock the same mutexes in opposite orders", warps_lock_in_opposite_orders},
    {"mutex.run nests among independent simulated lanes", mutexes_nest<Independent>},
    {"a barrier among simulated lanes", barriers_in_lockstep<false, as::thread_scope_block>},
    {"a barrier's completion among simulated lanes", barriers_in_lockstep<true, as::thread_scope_device>},
    {"a simulated crowd becomes one update", a_crowd_becomes_one_update},
    {"the simulator notices misused collectives", the_simulator_notices_misuse},
};

}  // namespace
}  // namespace suite
