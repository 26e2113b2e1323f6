// One call of the library, as a function on a step.
#pragma once

#include <cstddef>
#include <type_traits>

#include "cells/named.hpp"
#include "cells/table.hpp"
#include "harness/library.hpp"

namespace suite {

template <Form F, class Op, class T, class... Options>
struct Call {
  template <class... More>
  using With = Call<F, Op, T, Options..., More...>;

  static constexpr CallInfo info() {
    const char* operation = F == Form::fetch_update ? "fetch_update"
                            : F == Form::not_atomic ? "not_atomic"
                                                    : name_of<Op>;
    return {operation, F, {name_of<Options>...}};
  }

  // Out of line, so that the compiler cannot tell which memory the cell is in.
  static SUITE_DEVICE SUITE_NO_INLINE void run(void* cell, Step& step) {
    using Asked =
        std::conditional_t<F == Form::reduce, as::form::reduce_t,
                           std::conditional_t<F == Form::store_op, as::form::store_t, as::form::fetch_t>>;
    if constexpr (as::lowering_v<Op, T, as::target::current, Asked, Options...> ==
                  as::lowering::unavailable) {
      step.outcome = Outcome::unavailable;
    } else {
      step.outcome = Outcome::done;
      make(static_cast<T*>(cell), step);
    }
  }

 private:
  static constexpr bool takes_offset = std::is_pointer_v<T> && as::detail::formula<Op>::offsets_pointers;
  using Operand = std::conditional_t<takes_offset, std::ptrdiff_t, T>;

  struct Scramble {
    Bits operand;

    SUITE_HOST_DEVICE T operator()(const T& old) const {
      return from_bits<T>(scramble(bits_of(old), operand, std::is_same_v<T, bool>));
    }
  };

  /// Half of the widths go through members and half through free functions, which covers both at no cost.
  static SUITE_DEVICE auto handle(T* cell) {
    if constexpr (sizeof(T) == 2 || sizeof(T) == 8) {
      return as::atomic_ref<T>(*cell);
    } else {
      return cell;
    }
  }

  static SUITE_DEVICE void make(T* cell, Step& step) {
    [[maybe_unused]] const auto operand = from_bits<Operand>(step.operand);
    if constexpr (F == Form::fetch) {
      step.returned = bits_of(Named<Op>::fetch(handle(cell), operand, Options{}...));
    } else if constexpr (F == Form::op_fetch) {
      step.returned = bits_of(Named<Op>::op_fetch(handle(cell), operand, Options{}...));
    } else if constexpr (F == Form::store_op) {
      Named<Op>::store_op(handle(cell), operand, Options{}...);
    } else if constexpr (F == Form::reduce) {
      Named<Op>::reduce(handle(cell), operand, Options{}...);
    } else if constexpr (F == Form::load) {
      step.returned = bits_of(as::load(cell, Options{}...));
    } else if constexpr (F == Form::store) {
      as::store(cell, operand, Options{}...);
    } else if constexpr (F == Form::exchange) {
      step.returned = bits_of(as::exchange(cell, operand, Options{}...));
    } else if constexpr (F == Form::compare_exchange_strong) {
      T expected = from_bits<T>(step.expected);
      if (!as::compare_exchange_strong(cell, expected, operand, Options{}...))
        step.outcome = Outcome::mismatch;
      step.returned = bits_of(expected);
    } else if constexpr (F == Form::compare_exchange_weak) {
      T expected = from_bits<T>(step.expected);
      while (!as::compare_exchange_weak(cell, expected, operand, Options{}...)) continue;
      step.returned = bits_of(expected);
    } else if constexpr (F == Form::fetch_update) {
      step.returned = bits_of(as::fetch_update(cell, Scramble{step.operand}, Options{}...));
    } else {
      const T old = as::load(cell, Options{}...);
      as::store(cell, Scramble{step.operand}(old), Options{}...);
      step.returned = bits_of(old);
    }
  }
};

}  // namespace suite
