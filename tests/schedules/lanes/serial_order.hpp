// The judge of calls that return the old value.
#pragma once

#include "scenario.hpp"

namespace schedules {

/// What each call has returned.
template <class T>
struct Returned {
  T olds[most_calls] = {};

  /// Whether the calls for this `key`, made one at a time and with each thread's in their order, could have
  /// returned these values and taken the object from `value` to `last`. `apply(old, call)` gives what a call
  /// stores.
  template <class Apply>
  bool fit_a_serial_order(int key, T value, T last, Apply apply, unsigned done = 0) const {
    if (done == bits_for(key)) return value == last;
    unsigned threads_asked = 0;
    for (const Call& call : calls) {
      if (call.key != key || (done & call.bit()) != 0 || (threads_asked >> call.thread & 1) != 0) continue;
      threads_asked |= 1U << call.thread;
      if (olds[call.number] != value) continue;
      if (fit_a_serial_order(key, apply(value, call), last, apply, done | call.bit())) return true;
    }
    return false;
  }
};

}  // namespace schedules
