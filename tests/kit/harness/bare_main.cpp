// Runs every case briefly and without Catch2, for a cross compiler that has no build of it.
#include <cstdio>

#include "harness/cases.hpp"
#include "harness/report.hpp"

namespace {

struct Skipped {};

const suite::Case* running = nullptr;
bool has_failed = false;

}  // namespace

void suite::check(bool passed, const std::string& message, Place place) {
  if (passed || !has_room_for_failure()) return;
  has_failed = true;
  std::printf("FAILED: %s: %s:%d: %s\n", running->name.c_str(), place.file, place.line, message.c_str());
}

void suite::skip(const std::string& reason) {
  std::printf("skipped: %s: %s\n", running->name.c_str(), reason.c_str());
  throw Skipped{};
}

int main() {
  // What was reported must survive a crash or the time limit.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  suite::set_brief(true);
  unsigned long passed = 0, failed = 0, skipped = 0;
  for (const suite::Case& test : suite::all_cases()) {
    running = &test;
    has_failed = false;
    try {
      suite::run_case(test);
      ++(has_failed ? failed : passed);
    } catch (const Skipped&) {
      ++(has_failed ? failed : skipped);
    }
  }
  return suite::conclude(passed, failed, skipped);
}
