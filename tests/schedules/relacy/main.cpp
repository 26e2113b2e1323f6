// Runs each scenario under Relacy, and then again with each of the orders that it needs weakened.
#include "scenarios.hpp"

namespace schedules {
namespace {

/// How often a schedule may take the processor from a thread that could go on.
constexpr unsigned preemptions = 2;

int failures = 0;

template <class Test>
rl::test_params simulate(std::optional<Weakening> fault) {
  static std::ostream nowhere(nullptr);
  planted = fault;
  rl::test_params run;
  run.search_type = rl::sched_bound;
  run.context_bound = preemptions;
  run.output_stream = run.progress_stream = &nowhere;
  rl::simulate<Test>(run);
  return run;
}

/// Runs the execution that has failed once more, and prints its steps.
template <class Test>
void replay(rl::test_params failed) {
  failed.initial_state = failed.final_state;
  failed.output_stream = &std::cout;
  rl::simulate<Test>(failed);
}

template <class Test>
void check(const char* name, std::initializer_list<Weakening> controls) {
  const rl::test_params run = simulate<Test>(std::nullopt);
  const bool passed = run.test_result == rl::test_result_success;
  std::cout << (passed ? "ok " : "FAILED ") << name << ": " << run.stop_iteration << " executions\n";
  if (!passed) replay<Test>(run);
  failures += !passed;

  for (const Weakening fault : controls) {
    const char* const accesses[] = {"loads", "stores", "exchanges", "adds", "compare-exchanges"};
    const rl::test_result_e result = simulate<Test>(fault).test_result;
    const bool caught = result == rl::test_result_data_race;
    std::cout << (caught ? "  caught " : "  MISSED ") << accesses[int(fault.access)] << " that do not "
              << (fault.loses == Weakening::acquire ? "acquire: " : "release: ")
              << rl::test_result_str(result) << '\n';
    failures += !caught;
  }
}

}  // namespace
}  // namespace schedules

int main() {
  using namespace schedules;
  constexpr Weakening load{Access::load, Weakening::acquire}, store{Access::store, Weakening::release};
  constexpr Weakening exchange{Access::exchange, Weakening::acquire};
  constexpr Weakening swap{Access::compare_exchange, Weakening::acquire};
  constexpr Weakening add_acquire{Access::add, Weakening::acquire},
      add_release{Access::add, Weakening::release};

  check<Mutex>("a mutex", {exchange, store});
  check<SemaphoreAsLock<as::binary_semaphore<>>>("a binary semaphore", {swap, add_release});
  check<SemaphoreAsLock<as::counting_semaphore<>>>("a counting semaphore", {swap, add_release});
  check<SemaphoreAsSignal>("a semaphore as a signal", {add_release});
  check<Latch>("a latch", {load, add_release});
  check<Barrier<false>>("a barrier", {load, add_acquire, add_release});
  check<Barrier<true>>("a barrier that a thread leaves", {load, add_acquire, add_release});
  check<Completion>("a barrier's completion", {load, add_acquire, add_release});
  check<Waits>("waits", {load, store});
  return failures != 0;
}
