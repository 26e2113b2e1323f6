// Function objects that cannot be operations everywhere.
#pragma once

#include "common.hpp"

struct stateful : first {
  int count;
};
struct data_identity : first {
  static constexpr int identity = 0;
};
struct lawless {
  int operator()(int old, int) const { return old; }
};
