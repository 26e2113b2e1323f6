// The retry loop. Its first attempt is one compare-exchange, which is all that a GPU's call site holds.
#pragma once

#include "../warp/key_sample.hpp"
#include "contest.hpp"

namespace atomsmith::detail {

/// For a rare path beside an instruction, where a combining loop would cost every caller its registers.
template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN Bits retry_alone(Bits* cell, Bits seen, Bits operand) {
  while (!swap_word<Backend, Call>(cell, seen, result_of<Op, Type>(seen, operand))) {
  }
  return seen;
}

/// Applies the change and returns the old value.
template <class Backend, class Call, class Change, class Bits>
ATOMSMITH_DETAIL_FN Bits retry(Bits* cell, Change wanted) {
  using word = word_t<Backend, Bits>;
  using on_word = typename word_call<Call, Bits, word>::template with_policies<0>;
  using reading = reading_for<Change, on_word>;
  const word_change<Change, Bits, word> mine(cell, wanted);
  word* const address = mine.word(cell);
  word seen = load_bits<Backend, reading>(address);
  if constexpr (has_lanes<Backend>) {
    bool crowded = false;
    if constexpr (Call::contended) crowded = key_sample<Backend>::take(address_key<Backend>(address)).is_crowded();
    const bool won = !crowded && swap_word<Backend, on_word>(address, seen, mine(seen));
    if (ATOMSMITH_DETAIL_LIKELY(won)) return mine.get(seen);
    // One copy of the long loop serves every kind of memory.
    using anywhere = typename on_word::template with_space<Backend::sorts_addresses ? space_id::anywhere : Call::space>;
    const auto state = detail::bit_cast<in_registers<decltype(wanted.state)>>(wanted.state);
    const auto guess = detail::bit_cast<in_registers<word>>(seen);
    return detail::bit_cast<Bits>(detail::retry_with_lanes<Backend, anywhere, Change>(cell, state, guess));
  } else {
    // A CPU that stands back lets the winner keep the cache line for a while.
    for (unsigned pause = 500; !swap_word<Backend, on_word>(address, seen, mine(seen));) {
      Backend::sleep(pause);
      if (pause < 4000) pause *= 2;
      seen = load_bits<Backend, reading>(address);
    }
    return mine.get(seen);
  }
}

}  // namespace atomsmith::detail
