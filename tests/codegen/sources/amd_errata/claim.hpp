// Defines a probe for a call that `is_native_v` promises to be one instruction at system scope.
#pragma once

#include "common.hpp"

#define CLAIM(operation, cell)                                                                            \
  PROBE cell operation##_##cell(cell* p, cell v) {                                                        \
    static_assert(                                                                                        \
        as::is_native_v<as::op::operation, cell, as::target::current, scope::system_t, device_memory_t>); \
    return as::fetch_##operation(p, v, acq_rel, scope::system, device_memory);                            \
  }
