// Turns a list of calls into a table.
#pragma once

#include "cells/call_lists.hpp"
#include "launch.hpp"

namespace suite {

template <class... Calls>
SUITE_DEVICE void dispatch(List<Calls...>, void* cell, Step& step) {
#ifdef SUITE_NO_FUNCTION_POINTERS
  unsigned index = 0;
  const unsigned wanted = step.call;
  const bool made[] = {index++ == wanted && (Calls::run(cell, step), true)...};
  static_cast<void>(made);
#else
  static constexpr void (*functions[])(void*, Step&) = {Calls::run...};
  if (step.call != no_call) functions[step.call](cell, step);
#endif
}

template <class Part>
struct CallsOf {
  static SUITE_DEVICE void make(void* cell, Step& step) { dispatch(typename Part::Calls{}, cell, step); }
};

template <class... Calls>
Range<CallInfo> describe_calls(List<Calls...>) {
  static constexpr CallInfo infos[] = {Calls::info()...};
  return infos;
}

/// `Part::Calls` is the list. Behind that name, it stays out of the kernel's symbol.
template <class Part>
Table make_table(Purpose purpose, const Type& type, Range<OperationInfo> operations,
                 Range<Example> examples = {}) {
  return {
      purpose, type, operations, examples, describe_calls(typename Part::Calls{}), run_job<CallsOf<Part>>};
}

}  // namespace suite
