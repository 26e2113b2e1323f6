// Who updates which cell in a contended job.
#pragma once

#include <vector>

#include "cells/table.hpp"

namespace suite {

/// Cells come in groups of neighbours, and each group has its own threads. Many short histories find more
/// than one long one, since operations such as `and` and `max` soon stop changing a value.
struct Crowd {
  static constexpr unsigned groups = 48;
  static constexpr unsigned cells_per_group = 16;
  static constexpr unsigned cells = groups * cells_per_group;
  static constexpr unsigned most_steps_per_group = 128;
  static constexpr unsigned idle = ~0u;

  Job job;
  /// The cell of each step, or `idle`.
  std::vector<unsigned> targets;
};

/// On a GPU, blocks end in a partial warp, and each group has two blocks unless its memory is one block's.
Crowd make_crowd(const Type& type, Memory memory);

}  // namespace suite
