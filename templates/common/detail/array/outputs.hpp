// How a total reaches the output. GPU calls in other streams may share that, whereas a CPU's thread has its cells to
// itself.
#pragma once

#include "../../span.hpp"
#include "../block/combiner_output.hpp"
#include "terms.hpp"

namespace atomsmith::detail::scatter {

/// Whether memory may take four cells of `T` in one instruction. One that reads first is better off without.
template <class Op, class T>
inline constexpr bool takes_quads = sizeof(T) == 4 && has_formula<Op, typename vector_type<type_of<T>, 4>::type>() &&
                                    !typed_operation<Op, T>::idempotent && !runtime::compiles_at_launch;

/// The bits of the same value in a wider or narrower type.
template <class Op, class To, class From, class Bits>
ATOMSMITH_DETAIL_FN auto converted(Bits bits) {
  return typed_operation<Op, To>::template converted_from<From>(bits);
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

/// Brings a total into a cell of its own type or a narrower one, and rounds once.
template <class Op, class T, class Wide>
ATOMSMITH_DETAIL_FN void settle_privately(T* cell, Wide total) {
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

template <class Op, class T>
struct private_output {
  T* cells;

  /// Brings totals of type `Wide` into the cells from `first` on.
  template <class Wide, class Bits, int Count>
  ATOMSMITH_DETAIL_FN void settle(size_t first, const array<Bits, Count>& totals) const {
    for (int k = 0; k < Count; ++k) scatter::settle_privately<Op>(cells + first + k, detail::bit_cast<Wide>(totals[k]));
  }
};

template <class Op, class T>
struct shared_output {
  using operation = typed_operation<Op, T>;
  using bits = typename operation::bits;

  output_of<T, operation::needs_lock> cells;

  /// As `private_output` does, with one atomic update of each cell.
  template <class Wide = T, class Bits, int Count>
  ATOMSMITH_DETAIL_FN void settle(size_t first, const array<Bits, Count>& totals) const {
    if constexpr (!is_same<Wide, T>) {
      narrow_into<Wide>(first, totals);
    } else if constexpr (Count == 4 && takes_quads<Op, T>) {
      atomic_span<T, thread_scope_device, order::relaxed_t, space::global_t, with_subnormals>(cells + first, Count)
          .template store_op<Op>(0, detail::bit_cast<array<T, Count>>(totals).items, Count);
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) store(first + static_cast<size_t>(k), detail::bit_cast<T>(totals[k]));
    }
  }

  /// For a cell that other lanes may want too.
  ATOMSMITH_DETAIL_FN void reduce(size_t cell, const bits& total) const {
    if constexpr (operation::needs_lock) store(cell, detail::bit_cast<T>(total));
    else ::atomsmith::reduce_op<Op>(cells + cell, detail::bit_cast<T>(total), space::global, with_subnormals{});
  }

 private:
  ATOMSMITH_DETAIL_FN void store(size_t cell, const T& value) const {
    if constexpr (operation::needs_lock) cells.template reduce<Op, scope::device_t>(cell, value);
    else
      ::atomsmith::store_op<Op>(cells + cell, value, order::relaxed, scope::device, space::global, with_subnormals{});
  }

  /// No instruction rounds only once, so this swaps words of several cells.
  template <class Wide, class Backend = backend, class Bits, int Count>
  ATOMSMITH_DETAIL_FN void narrow_into(size_t first, array<Bits, Count> totals) const {
    constexpr size_t widest = is_available<Backend, bits128> ? 16 : 8;
    constexpr int together = sizeof(T) * Count <= widest ? Count : int{widest / sizeof(T)};
    using word = bits_t<sizeof(T) * together>;
    if constexpr (Count > 1) {
      if (!ATOMSMITH_DETAIL_LIKELY(address_value(cells + first) % sizeof(word) == 0)) {
        return scatter::each_of<true>(totals, [&](Bits total, int k) ATOMSMITH_DETAIL_INLINED {
          narrow_into<Wide>(first + static_cast<size_t>(k), array<Bits, 1>{{total}});
        });
      }
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int part = 0; part < Count / together; ++part) {
      auto* const address = static_cast<word*>(static_cast<void*>(cells + first)) + part;
      // A wrong guess costs no more than a load would, and many outputs start as zeros.
      word seen{};
      array<bits, together> results;
      do {
        results = detail::bit_cast<array<bits, together>>(seen);
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < together; ++k) {
          const Bits old = scatter::converted<Op, Wide, T>(results[k]);
          results[k] =
              scatter::converted<Op, T, Wide>(typed_operation<Op, Wide>::apply(old, totals[part * together + k]));
        }
      } while (!::atomsmith::compare_exchange_weak(address, seen, detail::bit_cast<word>(results), order::relaxed,
                                                   scope::device, space::global));
    }
  }
};

}  // namespace atomsmith::detail::scatter
