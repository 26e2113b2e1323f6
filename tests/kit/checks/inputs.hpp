// Seeded inputs, the same on every machine.
#pragma once

#include <vector>

#include "cells/table.hpp"
#include "harness/random.hpp"

namespace suite {

struct Pair {
  Bits old;
  Bits operand;
};

/// Anything that the type can hold, with small and extreme values more likely than chance makes them.
Bits any_value(const Type& type, Random& random);

/// As `any_value`, but a real number lies between 1/2 and 2 in magnitude.
Bits moderate_value(const Type& type, Random& random);

/// As `any_value`, but a real number is 1 or -1, or twice that if `doubled`, and a complex one lies on an
/// axis. Sums and products of these are exact however they are grouped.
Bits exact_value(const Type& type, Random& random, bool doubled);

/// Every pair of edge values, then random pairs.
std::vector<Pair> edge_pairs(const Type& type);

std::vector<Pair> moderate_pairs(const Type& type);

/// Every pair of values of an 8-bit type.
std::vector<Pair> all_byte_pairs();

}  // namespace suite
