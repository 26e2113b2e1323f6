// The recipe that reduces into a wider type, so that a long sum of 16-bit floats does not stall.
#pragma once

#include "../../span.hpp"
#include "stages.hpp"

namespace atomsmith::detail::scatter {

template <class Op, class T, class Wide>
struct wide_totals {
  using type = planned_type<Op, T>;
  using bits = typename type::bits;
  using wide = typed_operation<Op, Wide>;
  using wide_bits = typename wide::bits;
  static constexpr int length = sizeof(T) < 8 ? int{8 / sizeof(T)} : 1, few_length = 2 * length;

  struct widening {
    ATOMSMITH_DETAIL_FN wide_bits operator()(bits value, size_t = 0) const {
      return to_bits(static_cast<Wide>(type::decode(value)));
    }
  };

  Wide* totals = nullptr;

  template <class Executor>
  void reserve(Executor& on, size_t rows, size_t columns) {
    totals = on.template take<Wide>(rows * columns);
  }

  ATOMSMITH_DETAIL_FN void start(size_t, size_t cell, const T*) const {
    totals[cell] = from_bits<Wide>(wide::identity());
  }

  template <class Executor, class Terms>
  void gather(Executor& on, size_t rows, const Terms& terms) const {
    on.template accumulate<Op>(totals, rows, terms.converted(widening{}));
  }

  template <int Count>
  ATOMSMITH_DETAIL_FN void finish(size_t, size_t cell, T* out) const {
    apply(out, scatter::load_items<Wide, wide_bits, Count>(totals, cell));
  }

  template <int Count, class List>
  static ATOMSMITH_DETAIL_FN void few(T* out, const List& list) {
    if (list.count == 1) {
      // One term is rounded once in any case, and an instruction need not wait for the cell.
      const auto span =
          atomic_span<T, thread_scope_device, order::relaxed_t, space::global_t, with_subnormals>(out, Count);
      list.each([&](array<bits, Count> values) ATOMSMITH_DETAIL_INLINED {
        span.template store_op<Op>(0, detail::bit_cast<array<T, Count>>(values).items, Count);
      });
    } else if constexpr (Count > length) {
      const auto halves = detail::bit_cast<array<array<wide_bits, length>, 2>>(total_of<Count>(list));
      apply(out, halves[0]);
      apply(out + length, halves[1]);
    } else {
      apply(out, total_of<Count>(list));
    }
  }

 private:
  template <int Count, class List>
  static ATOMSMITH_DETAIL_FN array<wide_bits, Count> total_of(const List& list) {
    array<wide_bits, Count> total;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) total[k] = wide::identity();
    list.each([&](array<bits, Count> values) ATOMSMITH_DETAIL_INLINED {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) total[k] = wide::apply(total[k], widening{}(values[k]));
    });
    return total;
  }

  /// The result is rounded once. It is atomic, since calls in other streams may have the same output.
  template <int Count>
  static ATOMSMITH_DETAIL_FN void apply(T* out, array<wide_bits, Count> operands) {
    using word = bits_t<sizeof(T) * Count>;
    bool changes = false;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) changes |= operands[k] != wide::identity();
    if (!changes) return;
    if constexpr (Count > 1) {
      if (address_value(out) % sizeof(word) != 0) {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < Count; ++k) apply<1>(out + k, {{operands[k]}});
        return;
      }
    }
    word* const address = static_cast<word*>(static_cast<void*>(out));
    word seen = ::atomsmith::load(address, order::relaxed, scope::device, space::global);
    for (bool done = false; !done;) {
      auto cells = detail::bit_cast<array<bits, Count>>(seen);
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) {
        const auto result = from_bits<Wide>(wide::apply(widening{}(cells[k]), operands[k]));
        cells[k] = type::encode(static_cast<typename type::value>(result));
      }
      done = ::atomsmith::compare_exchange_weak(address, seen, detail::bit_cast<word>(cells), order::relaxed,
                                                scope::device, space::global);
    }
  }
};

}  // namespace atomsmith::detail::scatter
