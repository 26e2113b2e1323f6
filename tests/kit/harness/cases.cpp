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

}  // namespace

std::vector<Case>& all_cases() {
  static std::vector<Case> cases;
  return cases;
}

void add_scenario(const std::string& name, void (*run)(), const char* file) {
  const std::string path = file, base = path.substr(path.find_last_of("/\\") + 1);
  all_cases().push_back({base.substr(0, base.find('.')), name, run});
}

Registered::Registered(const Table& given) : table(given) {
  add_value_cases(table, all_cases());
  if (table.purpose == Purpose::variants) return;
  add_atomicity_cases(table, all_cases());
  add_law_cases(table, all_cases());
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
