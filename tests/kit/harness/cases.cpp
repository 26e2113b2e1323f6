#include "harness/cases.hpp"

#include <cinttypes>
#include <cstdio>
#include <map>

#include "checks/checks.hpp"
#include "harness/platform.hpp"
#include "harness/report.hpp"

namespace suite {
namespace {

constexpr int failures_shown_per_case = 4;
constexpr int exit_skipped = 77;

bool brief_run = false;
const Case* running = nullptr;
int failures_in_case = 0;
std::map<std::string, std::uint64_t> totals;

std::vector<Case>& scenario_cases() {
  static std::vector<Case> cases;
  return cases;
}

}  // namespace

void add_case(const char* tag, const std::string& name, void (*run)()) {
  scenario_cases().push_back({tag, name, run});
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const Table& table : tables()) {
    add_value_cases(table, cases);
    if (table.purpose == Purpose::variants) continue;
    add_atomicity_cases(table, cases);
    add_law_cases(table, cases);
  }
  for (const StructTable& table : struct_tables()) add_struct_cases(table, cases);
  cases.insert(cases.end(), scenario_cases().begin(), scenario_cases().end());
  return cases;
}

void run_case(const Case& test) {
  running = &test;
  failures_in_case = 0;
  if (!platform().is_present) skip("this machine has no GPU for this program");
  test.run();
}

bool has_room_for_failure() { return failures_in_case++ < failures_shown_per_case; }

void count(const std::string& what, std::uint64_t amount) { totals[what] += amount; }

void note(const std::string& text) { std::printf("note: %s: %s\n", running->name.c_str(), text.c_str()); }

void set_brief(bool brief) { brief_run = brief; }

bool is_brief() { return brief_run; }

int conclude(unsigned long passed, unsigned long failed, unsigned long skipped) {
  for (const auto& [what, amount] : totals) std::printf("count: %" PRIu64 " %s\n", amount, what.c_str());
  std::printf("cases: %lu passed, %lu failed, %lu skipped\n", passed, failed, skipped);
  if (failed > 0) return 1;
  return passed > 0 ? 0 : exit_skipped;
}

}  // namespace suite
