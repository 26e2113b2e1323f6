// The checks that every table gets.
#pragma once

#include <vector>

#include "cells/table.hpp"
#include "harness/cases.hpp"

namespace suite {

std::vector<Table>& tables();

void add_value_cases(const Table& table, std::vector<Case>& cases);
void add_atomicity_cases(const Table& table, std::vector<Case>& cases);
void add_law_cases(const Table& table, std::vector<Case>& cases);

}  // namespace suite
