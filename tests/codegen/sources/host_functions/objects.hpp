// Function objects that only the host can call.
#pragma once

#include "../probe.hpp"

#include <atomsmith/sync.hpp>
#include <functional>

struct twice {
  int operator()(int x) const { return 2 * x; }
};
struct wide {
  long words[3];
};
struct nothing {
  void operator()() const {}
};
struct same {
  wide operator()(wide x) const { return x; }
};
