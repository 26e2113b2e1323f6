// A case on the GPU: several kernels apply the same updates to the same cells.
#pragma once

#include <initializer_list>

#include "checks.cuh"
#include "patterns.hpp"

namespace bench {

struct Kernel {
  void (*launch)(const Arrays&);
  /// Whether it fills `olds`, which must then form a serial history.
  bool fetches;
  /// False for one that only shows a limit, and has no result to check.
  bool writes = true;
  /// Runs before the clock starts.
  void (*prepare)(const Arrays&) = nullptr;
};

/// A `Contender` before it has its arrays.
struct Entry {
  const char* name;
  Kernel kernel;
  double target = no_target;
  const char* shape = "";
};

void compare(const Checks& checks, const std::string& title, const Pattern& pattern,
             std::initializer_list<Entry> entries);

/// Measures the case "`title`, `pattern`" under rule `R`. The first entry is atomsmith's.
template <class R>
void compare(const std::string& title, const Pattern& pattern, std::initializer_list<Entry> entries) {
  compare(checks_for<R>(), title, pattern, entries);
}

}  // namespace bench
