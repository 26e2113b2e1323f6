// A value that is too large for any target's atomics.
#pragma once

#include <atomsmith/atomic.hpp>
#include <cstring>
#include <thread>

#include "../check.hpp"

namespace as = atomsmith;

struct sums {
  long first, second, third;
};
inline sums plus(sums old, long step) { return {old.first + step, old.second + step, old.third + step}; }
