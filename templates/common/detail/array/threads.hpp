// Splits work among a CPU's threads.
#pragma once

#include "executor.hpp"
#include "pool.hpp"
#include "processors.hpp"

namespace atomsmith::detail::scatter {

ATOMSMITH_DETAIL_HOST_FN unsigned thread_limit(on_cpu where) {
  return where.threads != 0 ? where.threads : allowed_threads();
}

/// Calls `work(part)` for each of so many `parts`, in up to as many threads. No part may wait for another.
template <class Work, class File = this_file>
void in_threads(size_t parts, const Work& work) {
  if (parts == 1) work(0);
  else thread_pool<File>::run(parts, work);
}

/// For cells of a copy, which there is none of without an identity.
template <class Op, class T>
static void clear([[maybe_unused]] T* cells, [[maybe_unused]] size_t first, [[maybe_unused]] size_t last) {
  if constexpr (typed_operation<Op, T>::has_identity) {
    const auto identity = typed_operation<Op, T>::identity();
    for (size_t cell = first; cell < last; ++cell) {
      ATOMSMITH_DETAIL_MEMCPY(static_cast<void*>(cells + cell), &identity, sizeof(T));
    }
  }
}

/// Reduces `count` operands into as many cells of their type or a wider one. `load(Length, first)` gives an array of
/// them. Fixed lengths get vector instructions even at -O2.
template <class Op, class T, class Total, class Load>
ATOMSMITH_DETAIL_HOST_FN void apply_along(Total* totals, size_t count, Load load) {
  constexpr int length = sizeof(Total) <= 8 ? 8 : 1;
  size_t first = 0;
  for (; length > 1 && count - first >= length; first += length) {
    const auto operands = load(::std::integral_constant<int, length>{}, first);
    for (int k = 0; k < length; ++k) {
      scatter::apply_privately<Op>(totals + first + k, scatter::converted<Op, Total, T>(operands[k]));
    }
  }
  for (; first < count; ++first) {
    const auto operand = load(::std::integral_constant<int, 1>{}, first)[0];
    scatter::apply_privately<Op>(totals + first, scatter::converted<Op, Total, T>(operand));
  }
}

template <class Op, class T, class Wide>
static void merge(T* out, const Wide* copy, size_t first, size_t last) {
  if constexpr (is_same<T, Wide>) {
    scatter::apply_along<Op, T>(out + first, last - first, [&](auto length, size_t cell) {
      return scatter::load_items<T, typename typed_operation<Op, T>::bits, length, again>(copy, first + cell);
    });
  } else {
    for (size_t cell = first; cell < last; ++cell) scatter::settle_privately<Op>(out + cell, copy[cell]);
  }
}

}  // namespace atomsmith::detail::scatter
