#pragma once

#include <vector>

#include "harness/compiler.hpp"

namespace suite {

/// One update of a cell: the value that it reported finding, and the value that it therefore left.
struct Transition {
  Bits from;
  Bits to;
};

/// Whether some order of the transitions, using each once, leads from `first` to `last`.
bool is_serial_history(Bits first, const std::vector<Transition>& transitions, Bits last);

}  // namespace suite
