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

/// Adds a hand-written case. Its Catch2 tag is the name of the file that it stands in.
void add_scenario(const std::string& name, void (*run)(), const char* file = __builtin_FILE());

/// A constant of this type adds itself.
struct Scenario {
  Scenario(const char* name, void (*run)(), const char* file = __builtin_FILE()) {
    add_scenario(name, run, file);
  }
};

}  // namespace suite
