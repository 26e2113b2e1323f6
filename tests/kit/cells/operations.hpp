// The operations of one type, from which come both its calls and what the checks are told.
#pragma once

#include "cells/call_lists.hpp"
#include "cells/conversions.hpp"

namespace suite {

/// What the spec declares of an operation on one type. `OperationInfo` explains the members.
template <class Op, unsigned Laws, bool HasIdentity>
struct Declared {
  bool is_bundled;
  double tolerance = 0;

  template <class T>
  using Calls = decltype(OperationCalls<Op, T>{} +
                         std::conditional_t<(Laws & idempotent) != 0, IdempotentCalls<Op, T>, List<>>{});

  template <class T>
  OperationInfo info() const {
    Bits (*identity)() = nullptr;
    if constexpr (HasIdentity) identity = declared_identity<Op, T>;
    return {name_of<Op>, is_bundled, Laws, identity, tolerance};
  }
};

template <class T, class... Each>
struct Operations {
  using Calls = decltype((typename Each::template Calls<T>{} + ... + PrimitiveCalls<T>{}));

  OperationInfo infos[5 + sizeof...(Each)];
};

/// The primitives, and these.
template <class T, class... Each>
Operations<T, Each...> operations_on(Each... each) {
  return {{{"load", true},
           {"store", true},
           {"exchange", true},
           {"compare_exchange", true},
           {"fetch_update", true},
           each.template info<T>()...}};
}

}  // namespace suite
