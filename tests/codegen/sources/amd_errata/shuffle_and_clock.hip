// CLOCK_BITS is the width that the target's clock must have.
#include "common.hpp"

using backend = as::detail::backend;
#ifndef CLOCK_BITS
#define CLOCK_BITS 32
#endif

static_assert(backend::cycle_mask == (1ULL << CLOCK_BITS) - 1);
PROBE unsigned shuffle(unsigned value, int from) { return backend::lanes::shuffle(~0ULL, value, from); }
PROBE unsigned cycles() { return backend::cycles(); }
