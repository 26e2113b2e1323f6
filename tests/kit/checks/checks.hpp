// The checks that every table gets.
#pragma once

#include <vector>

#include "cells/table.hpp"
#include "harness/cases.hpp"

namespace suite {

/// A spec's `tolerance` is for one application of a law. A hundred operands in any grouping get this many.
constexpr double regrouping_factor = 16;

void add_value_cases(const Table& table, std::vector<Case>& cases);
void add_atomicity_cases(const Table& table, std::vector<Case>& cases);
void add_law_cases(const Table& table, std::vector<Case>& cases);

}  // namespace suite
