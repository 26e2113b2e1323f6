// Splits work among a CPU's threads.
#pragma once

#include <exception>
#include <thread>

#include "executor.hpp"
#include "processors.hpp"

namespace atomsmith::detail::scatter {

ATOMSMITH_DETAIL_HOST_FN unsigned thread_limit(on_cpu where) {
  return where.threads != 0 ? where.threads : allowed_threads();
}

/// Where part number `part` of so many even `parts` of `total` starts.
ATOMSMITH_DETAIL_HOST_FN size_t start_of(size_t part, size_t parts, size_t total) {
  return total / parts * part + least(part, total % parts);
}

/// Calls `work(part)` for each part from `first` and below `last`, each in a thread of its own. Threads start one
/// another, which is quicker than one starting all.
template <class Work>
void in_threads(size_t first, size_t last, const Work& work) {
  if (last - first == 1) return work(first);
  const size_t middle = first + (last - first) / 2;
  const auto upper_half = [&] { scatter::in_threads(middle, last, work); };
  ::std::thread other;
#ifdef __cpp_exceptions
  try {
    other = ::std::thread(upper_half);
  } catch (const ::std::exception&) {
    upper_half();  // The system has no thread to spare.
  }
#else
  other = ::std::thread(upper_half);
#endif
  scatter::in_threads(first, middle, work);
  if (other.joinable()) other.join();
}

/// An update of a cell that this thread has to itself.
template <class Op, class T, class Bits>
ATOMSMITH_DETAIL_FN void apply_privately(T* cell, Bits operand) {
  if constexpr (is_float_sum<Op, T>) {
    // The formula hides its operands from the optimiser, to round exactly as an atomic add does. A scatter promises no
    // order, and needs the vector instructions more.
    *cell += detail::bit_cast<T>(operand);
  } else {
    const Bits result = typed_operation<Op, T>::apply(detail::bit_cast<Bits>(*cell), operand);
    // A typed store, so that the compiler need not reload every pointer after it.
    if constexpr (is_float<T> || is_integer<T>) *cell = detail::bit_cast<T>(result);
    else ATOMSMITH_DETAIL_MEMCPY(static_cast<void*>(cell), &result, sizeof(T));
  }
}

/// The bits of the same value in a wider or narrower type.
template <class Op, class To, class From, class Bits>
ATOMSMITH_DETAIL_FN auto converted(Bits bits) {
  return typed_operation<Op, To>::template converted_from<From>(bits);
}

/// Brings a total into a cell of its own type or a narrower one, and rounds once.
template <class Op, class T, class Wide>
ATOMSMITH_DETAIL_FN void settle(T* cell, Wide total) {
  using wide = typed_operation<Op, Wide>;
  const auto operand = detail::bit_cast<typename wide::bits>(total);
  if constexpr (is_same<T, Wide>) {
    scatter::apply_privately<Op>(cell, operand);
  } else {
    const auto old = scatter::converted<Op, Wide, T>(detail::bit_cast<typename typed_operation<Op, T>::bits>(*cell));
    auto result = detail::bit_cast<Wide>(old);
    scatter::apply_privately<Op>(&result, operand);
    detail::write(cell,
                  detail::bit_cast<T>(scatter::converted<Op, T, Wide>(detail::bit_cast<typename wide::bits>(result))));
  }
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

template <class Op, class T, class Wide>
static void merge(T* out, const Wide* copy, size_t first, size_t last) {
  for (size_t cell = first; cell < last; ++cell) scatter::settle<Op>(out + cell, copy[cell]);
}

}  // namespace atomsmith::detail::scatter
