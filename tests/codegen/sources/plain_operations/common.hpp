// An operation on any type, and a type that needs a lock.
#pragma once

#include <atomsmith/block_combiner.hpp>
#include <atomsmith/row.hpp>
namespace as = atomsmith;
struct wide {
  double parts[3];
};
struct first {
  static constexpr bool associative = true, commutative = true;
  template <class T>
  ATOMSMITH_HOST_DEVICE T operator()(T old, T) const {
    return old;
  }
};
