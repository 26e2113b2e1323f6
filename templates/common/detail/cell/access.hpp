// Load and compare-exchange on bits, at an address that is not on the stack. All else is built on these.
#pragma once

#include "../backends/current.hpp"

namespace atomsmith::detail {

template <class Backend, class Op, class Bits, class Call>
inline constexpr route primitive_route = route_of<typename Backend::target, Op, unsigned_type<Bits>, Call>();

template <class Backend, class Op, class Bits, class Call>
inline constexpr bool has_instruction = primitive_route<Backend, Op, Bits, Call>.by == mechanism::instruction;

template <class Backend, class Bits>
inline constexpr bool is_available =
    primitive_route<Backend, op::compare_exchange, Bits, default_call<>>.by != mechanism::none;

/// Whether a leaf must first be told if the address is in this block's shared memory. At this level a `generic`
/// address that is not in it is global, since a place has sent any other one on as `unsorted`.
template <class Backend, class Call>
inline constexpr bool must_sort = Backend::sorts_addresses && Call::space == space_id::generic;

template <class Call> using unsorted = typename Call::template with_space<space_id::anywhere>;
template <class Call> using in_shared = typename Call::template with_space<space_id::shared>;
template <class Call> using outside_shared = typename Call::outside_shared;

template <class Backend, class Op, class Call, class Bits, class... Operands>
ATOMSMITH_DETAIL_FN auto run_primitive(Bits* cell, Operands&&... operands) {
  constexpr int index = primitive_route<Backend, Op, Bits, Call>.index;
  using leaf = typename Backend::template leaf<index>;
  using type = unsigned_type<Bits>;
  if constexpr (must_sort<Backend, Call>) {
    if (Backend::is_shared(cell)) return leaf::template run<in_shared<Call>, type>(cell, operands...);
    return leaf::template run<outside_shared<Call>, type>(cell, operands...);
  } else {
    return leaf::template run<Call, type>(cell, operands...);
  }
}

/// What the target can compare-exchange: the cell, or else the word around it.
template <class Backend, class Bits>
using word_t =
    choose_t<(sizeof(Bits) < 4) && !has_instruction<Backend, op::compare_exchange, Bits, default_call<>>, bits32, Bits>;

/// The call on the `Word` around a cell. Other threads than the cell's own may write the neighbours, and the update
/// must be atomic with their writes too.
template <class Call, class Bits, class Word>
using word_call = typename Call::template on_word<sizeof(Word) != sizeof(Bits)>;

template <class Backend, class Call, class Word>
ATOMSMITH_DETAIL_FN bool swap_word(Word* word, Word& expected, Word desired) {
  if constexpr (is_available<Backend, Word>) {
    using step = typename Call::template step<Call::order>;
    return run_primitive<Backend, op::compare_exchange, step>(word, expected, desired);
  } else {
    Backend::refuse_too_wide();
    return true;
  }
}

template <class Backend, class Call, class Bits>
ATOMSMITH_DETAIL_FN Bits load_bits(Bits* cell) {
  if constexpr (has_instruction<Backend, op::load, Bits, Call>) {
    return run_primitive<Backend, op::load, Call>(cell);
  } else {
    // Whether or not the guess is right, the cell keeps its value and the guess becomes that value.
    using word = word_t<Backend, Bits>;
    const field<Bits, word> part(cell);
    word guess{};
    swap_word<Backend, word_call<Call, Bits, word>>(part.word(cell), guess, guess);
    return part.get(guess);
  }
}

/// A strong compare-exchange that compares only the bits of `mask`: not padding, and not neighbours.
template <class Backend, class Call, class Bits>
ATOMSMITH_DETAIL_FN bool swap_masked(Bits* cell, Bits& expected, Bits desired, Bits mask) {
  using word = word_t<Backend, Bits>;
  using on_word = word_call<Call, Bits, word>;
  const field<Bits, word> part(cell);
  const word compared = part.put(word{}, mask);
  const auto wanted = static_cast<word>(part.put(word{}, expected) & compared);
  word seen = load_bits<Backend, typename on_word::template step<memory_order::relaxed>>(part.word(cell));
  bool swapped;
  do {
    seen = static_cast<word>((seen & ~compared) | wanted);
    swapped = swap_word<Backend, on_word>(part.word(cell), seen, part.put(seen, desired));
  } while (!swapped && (seen & compared) == wanted);
  if (!swapped) expected = part.get(seen);
  return Backend::after_loop(swapped);
}

}  // namespace atomsmith::detail
