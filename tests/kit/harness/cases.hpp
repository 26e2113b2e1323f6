// The list of cases, as the checks and the two programs' `main` functions see it.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace suite {

struct Case {
  std::string tag;
  std::string name;
  std::function<void()> run;
};

/// The linked tables and scenarios add their cases to this list before `main` starts.
std::vector<Case>& all_cases();

/// Runs a case, or skips it if the program is for a GPU that this machine lacks.
void run_case(const Case& test);

/// Whether a further failure of the running case should still be printed.
bool has_room_for_failure();

void set_brief(bool brief);

/// Prints the totals and gives the exit status that Meson expects.
int conclude(unsigned long passed, unsigned long failed, unsigned long skipped);

}  // namespace suite
