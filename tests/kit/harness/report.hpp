// How tests register and report. Catch2 stands behind these functions, in one translation unit, so that
// no GPU compiler has to parse it.
#pragma once

#include <cstdint>
#include <string>

namespace suite {

struct Place {
  const char* file;
  int line;

  static Place here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) { return {file, line}; }
};

/// One assertion. The case goes on after a failure.
void check(bool passed, const std::string& message, Place place = Place::here());

/// Ends the case. It counts as skipped unless an assertion has already failed.
[[noreturn]] void skip(const std::string& reason);

/// Adds to a total that the program prints when it ends.
void count(const std::string& what, std::uint64_t amount = 1);

/// Prints a measurement beside the name of the running case.
void note(const std::string& text);

/// Whether `--brief` asked for fewer repetitions, as suits a sanitizer or an emulator.
bool is_brief();

void add_case(const char* tag, const std::string& name, void (*run)());

struct Scenario {
  const char* name;
  void (*run)();
};

/// Registers hand-written cases under a Catch2 tag.
struct Scenarios {
  template <std::size_t N>
  Scenarios(const char* tag, const Scenario (&scenarios)[N]) {
    for (const Scenario& scenario : scenarios) add_case(tag, scenario.name, scenario.run);
  }
};

}  // namespace suite
