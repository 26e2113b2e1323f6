// Under contention, what the calls return and leave must be what some serial order would give. The same
// calls without contention say what each step does, so a user's operation needs no reference.
#include <cmath>

#include "checks/checks.hpp"
#include "checks/crowd.hpp"
#include "checks/history.hpp"
#include "checks/jobs.hpp"
#include "checks/numbers.hpp"
#include "harness/platform.hpp"
#include "harness/report.hpp"

namespace suite {
namespace {

constexpr int control_attempts = 200;
/// More factors of two than this could overflow a half when they are regrouped.
constexpr unsigned most_doublings = 6;
/// A user's floating-point formula may round differently in each grouping of a hundred operands.
constexpr double regrouping_units = 64;

/// A contended job, before and after.
class Contest {
 public:
  Contest(const Table& table, Memory memory, unsigned laws)
      : table_(table),
        type_(table.type),
        laws_(laws),
        crowd_(make_crowd(type_, memory)),
        before_(std::size_t(Crowd::cells) * type_.bytes),
        steps_(crowd_.targets.size()) {}

  /// Each step makes one of the calls, all of which return the old value. Gives the first fault, if any.
  std::string check_returned_values(const std::vector<std::uint16_t>& calls) {
    for (unsigned cell = 0; cell < Crowd::cells; ++cell) set_initial(cell, draw());
    std::vector<Bits> latest(Crowd::cells);
    for_each_step([&](Step& step, unsigned cell) {
      step.call = calls[random_.below(unsigned(calls.size()))];
      step.expected = random_.below(2) ? value_in(before_, cell) : latest[cell];
      step.operand = latest[cell] = draw();
    });
    run();

    std::vector<Trial> replays;
    for_each_step([&](Step& step, unsigned) { replays.push_back({step.returned, step}); });
    run_alone(table_, crowd_.job.memory, replays);

    std::vector<std::vector<Transition>> histories(Crowd::cells);
    std::string fault;
    const Trial* replay = replays.data();
    for_each_step([&](Step& step, unsigned cell) {
      if (step.outcome != replay->step.outcome) {
        fault = "compare-exchange gave the wrong answer, expecting " + show(type_, step.expected) +
                " and finding " + show(type_, step.returned);
      }
      histories[cell].push_back({canonical(type_, replay->old), canonical(type_, replay->result)});
      ++replay;
    });
    for (unsigned cell = 0; cell < Crowd::cells && fault.empty(); ++cell) {
      const Bits first = canonical(type_, value_in(before_, cell)),
                 last = canonical(type_, value_in(after_, cell));
      if (!is_serial_history(first, histories[cell], last)) fault = "no serial history: " + story_of(cell);
    }
    return fault;
  }

  /// For a call that returns nothing, on operands whose order cannot matter. `plain` applies them in turn.
  std::string check_final_values(std::uint16_t call, std::uint16_t plain, double units,
                                 double tolerance = 0) {
    const bool commutes = (laws_ & associative) && (laws_ & commutative);
    std::vector<Bits> fixed(Crowd::cells);
    std::vector<unsigned> doublings(Crowd::cells);
    for (unsigned cell = 0; cell < Crowd::cells; ++cell) {
      set_initial(cell, laws_ & idempotent ? draw() : exact_value(type_, random_, true));
      fixed[cell] = exact_value(type_, random_, false);
    }
    for_each_step([&](Step& step, unsigned cell) {
      step.call = call;
      const bool doubled = random_.below(8) == 0 && doublings[cell]++ < most_doublings;
      step.operand = !commutes            ? fixed[cell]
                     : laws_ & idempotent ? draw()
                                          : exact_value(type_, random_, doubled);
    });
    const Arena wanted = run_in_turn(plain);
    run();
    for (unsigned cell = 0; cell < Crowd::cells; ++cell) {
      if (!is_close(type_, value_in(after_, cell), value_in(wanted, cell), units, tolerance)) {
        return "wanted " + show(type_, value_in(wanted, cell)) + ": " + story_of(cell);
      }
    }
    return {};
  }

 private:
  /// Selections take another path for a NaN and for each sign, so they meet all of those.
  Bits draw() {
    const Bits value = moderate_value(type_, random_);
    if (type_.element != Element::floating || !(laws_ & idempotent) || random_.below(4) != 0) return value;
    return by_lane(type_, [&](unsigned) {
      const double magnitude = random_.below(2) ? NAN : 0;
      return encode(type_, std::copysign(magnitude, random_.sign()));
    });
  }

  Bits value_in(const Arena& arena, unsigned cell) const {
    return read_cell(type_, arena, std::size_t(cell) * type_.bytes);
  }

  void set_initial(unsigned cell, Bits value) {
    write_cell(type_, before_, std::size_t(cell) * type_.bytes, value);
  }

  template <class Function>
  void for_each_step(Function function) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const unsigned cell = crowd_.targets[i];
      if (cell == Crowd::idle) continue;
      steps_[i].offset = cell * type_.bytes;
      function(steps_[i], cell);
    }
  }

  void run() {
    after_ = before_;
    execute(table_, crowd_.job, after_, steps_);
    count("contended jobs checked");
  }

  /// Gives all the steps of each group to one thread.
  Arena run_in_turn(std::uint16_t call) {
    std::vector<Step> steps(std::size_t(Crowd::groups) * Crowd::most_steps_per_group);
    std::vector<std::size_t> rounds(Crowd::groups);
    for_each_step([&](Step step, unsigned cell) {
      const unsigned group = cell / Crowd::cells_per_group;
      step.call = call;
      steps.at(rounds[group]++ * Crowd::groups + group) = step;
    });
    Arena arena = before_;
    execute(table_,
            {Memory::global, Crowd::groups, 1, Crowd::most_steps_per_group, 0, false, nullptr, nullptr},
            arena, steps);
    return arena;
  }

  std::string story_of(unsigned cell) {
    constexpr unsigned shown = 4;
    std::string story;
    unsigned updates = 0;
    for_each_step([&](Step& step, unsigned target) {
      if (target != cell || updates++ >= shown) return;
      story += std::string("; ") + table_.calls[step.call].operation + " " + show(type_, step.operand) +
               " returned " + show(type_, step.returned);
    });
    return "cell " + std::to_string(cell) + " went from " + show(type_, value_in(before_, cell)) + " to " +
           show(type_, value_in(after_, cell)) + " in " + std::to_string(updates) + " updates" + story;
  }

  const Table& table_;
  const Type& type_;
  unsigned laws_;
  Crowd crowd_;
  Arena before_, after_;
  std::vector<Step> steps_;
  Random random_{5};
};

std::vector<Memory> contended_memories(const CallInfo& call) {
  std::vector<Memory> memories;
  for (const Memory memory : memories_for(call)) {
    if (memory != Memory::stack && memory != Memory::pinned) memories.push_back(memory);
  }
  return memories;
}

void check_operation(const Table& table, const OperationInfo& operation) {
  const std::vector<std::uint16_t> calls = calls_of(table, operation.name);
  require_available(table, calls.front());
  for (const std::uint16_t call : calls) {
    const Form form = table.calls[call].form;
    if (form == Form::op_fetch) continue;  // The new value does not tell which value it replaced.
    for (const Memory memory : contended_memories(table.calls[call])) {
      Contest contest(table, memory, operation.laws);
      const bool is_exact = operation.is_bundled && table.type.element != Element::custom;
      const std::string fault = is_reduction(form) ? contest.check_final_values(
                                                         call, calls.front(), is_exact ? 0 : regrouping_units,
                                                         regrouping_factor * operation.tolerance)
                                                   : contest.check_returned_values({call});
      check(fault.empty(), describe(table, call, memory) + ": " + fault);
    }
  }
}

/// Lanes of one warp make different calls on the same cells, so instructions, rewrites and loops meet.
void check_mixture(const Table& table) {
  require_available(table, calls_of(table, "exchange").front());
  for (const Memory memory : contended_memories(table.calls[0])) {
    std::vector<std::uint16_t> calls;
    for (std::size_t i = 0; i < table.calls.size; ++i) {
      const CallInfo& call = table.calls[i];
      const Form form = call.form;
      if (form == Form::op_fetch || is_reduction(form) || form == Form::store || form == Form::not_atomic)
        continue;
      // Scrambled bits can be subnormal, and whether an add flushes those may depend on the path it takes.
      if (form == Form::fetch_update && (is_real(table.type) || table.type.element == Element::indexed))
        continue;
      for (const Memory allowed : contended_memories(call)) {
        if (allowed == memory) calls.push_back(std::uint16_t(i));
      }
    }
    const std::string fault = Contest(table, memory, 0).check_returned_values(calls);
    check(fault.empty(), "mixed calls" + describe(memory) + ": " + fault);
  }
}

void check_control(const Table& table, std::uint16_t call) {
  for (const Memory memory : contended_memories(table.calls[call])) {
    bool history_broke = false, total_broke = false;
    for (int attempt = 0; attempt < control_attempts && !(history_broke && total_broke); ++attempt) {
      history_broke |= !Contest(table, memory, 0).check_returned_values({call}).empty();
      total_broke |= !Contest(table, memory, 0).check_final_values(call, call, 0).empty();
    }
    const bool was_caught = history_broke && total_broke;
    if (!was_caught && !platform().is_gpu)
      skip("not observable here: the threads never ran at the same time");
    check(was_caught, describe(table, call, memory) + " should fail both checks");
  }
}

}  // namespace

void add_atomicity_cases(const Table& table, std::vector<Case>& cases) {
  const std::string on_type = std::string(" on ") + table.type.name;
  for (const OperationInfo& operation : table.operations) {
    const std::string name = operation.name;
    if (name == "load" || name == "store") continue;
    cases.push_back({"atomicity", ("atomicity of " + name).append(on_type),
                     [&table, &operation] { check_operation(table, operation); }});
  }
  cases.push_back({"atomicity", "atomicity of mixed calls" + on_type, [&table] { check_mixture(table); }});
  for (const std::uint16_t call : calls_of(table, "not_atomic")) {
    cases.push_back({"atomicity", "a load and a store fail the atomicity check" + on_type,
                     [&table, call] { check_control(table, call); }});
  }
}

}  // namespace suite
