// The base of a scenario that tests a lock.
#pragma once

#include "scenario.hpp"

namespace schedules {

/// A total for each key, which loses an update if two threads add to it at once.
struct GuardedTotals : Shared {
  unsigned totals[2] = {};

  void add(Call call) { write(totals + call.key, read(totals + call.key) + call.bit()); }

  bool is_right() const { return totals[0] == bits_for(0) && totals[1] == bits_for(1); }
};

}  // namespace schedules
