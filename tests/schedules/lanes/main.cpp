// Runs the scenarios whose names contain the argument, or all, and then their controls.
#include <cstdio>
#include <cstring>

#include "scenario.hpp"

namespace schedules {
namespace {

/// Fills `calls` from a cast with no `?`, and gives the threads that run.
unsigned take_cast(const std::string& cast) {
  calls.clear();
  unsigned threads = 0;
  int thread = 0;
  for (const char letter : cast) {
    if (letter == ' ') ++thread;
    if (letter == '|') thread = warp_width - 1;
    if (letter != 'a' && letter != 'b') continue;
    calls.push_back({int(calls.size()), thread, letter - 'a'});
    threads |= 1U << thread;
  }
  return threads;
}

/// Adds what a cast's searches give to the `total`, unless that already has a finding.
void search_cast(const Scenario& scenario, std::string cast, Outcome& total) {
  if (!total.finding.empty()) return;
  if (const std::size_t open = cast.find('?'); open != std::string::npos) {
    for (const char key : {'a', 'b'}) {
      cast[open] = key;
      search_cast(scenario, cast, total);
    }
    return;
  }
  const unsigned threads = take_cast(cast);
  if (calls.size() > most_calls) {
    total.finding = "too many calls in " + cast;
    return;
  }
  Program program = scenario.prepare();
  program.threads = threads;
  const Outcome outcome = search(program);
  total.states += outcome.states;
  if (outcome.fewest_writes < total.fewest_writes) total.fewest_writes = outcome.fewest_writes;
  total.finding = outcome.finding;
  total.schedule = "\"" + cast + "\":" + outcome.schedule;
}

Outcome search_with(Fault fault, const Scenario& scenario) {
  planted = fault;
  Outcome total;
  for (const char* cast : scenario.plan.casts) search_cast(scenario, cast, total);
  return total;
}

bool passes(const Scenario& scenario) {
  const Plan& plan = scenario.plan;
  const Outcome outcome = search_with(Fault::none, scenario);
  const bool found = !outcome.finding.empty();
  const bool as_planned =
      plan.must_find ? std::strstr(outcome.finding.c_str(), plan.must_find) != nullptr : !found;
  const bool combines = found || plan.fewest_writes == 0 || outcome.fewest_writes <= plan.fewest_writes;
  std::printf("%s %s: %zu states\n", as_planned && combines ? "ok" : "FAILED", plan.name, outcome.states);
  if (found) std::printf("  %s, in %s\n", outcome.finding.c_str(), outcome.schedule.c_str());
  if (!combines) std::printf("  no schedule has fewer than %d writes\n", outcome.fewest_writes);
  return as_planned && combines;
}

bool catches(const Scenario& scenario, Fault fault) {
  const std::string finding = search_with(fault, scenario).finding;
  std::printf("  %s %s: %s\n", finding.empty() ? "MISSED" : "caught", describe(fault), finding.c_str());
  return !finding.empty();
}

}  // namespace
}  // namespace schedules

int main(int count, char** arguments) {
  using namespace schedules;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // For a run that is cut short.
  int ran = 0, failures = 0;
  for (const Scenario& scenario : scenarios) {
    if (count > 1 && !std::strstr(scenario.plan.name, arguments[1])) continue;
    ++ran;
    failures += !passes(scenario);
    for (const Fault fault : scenario.plan.catches) failures += !catches(scenario, fault);
  }
  return ran == 0 || failures != 0;
}
