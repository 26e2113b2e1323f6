// The accumulator that applies an operation. Its totals may be `Wide`, so that a long sum does not stall.
#pragma once

#include "subtotals.hpp"

namespace atomsmith::detail::scatter {

template <class Op, class T, class Wide, class Output>
struct operation_totals : self_contained {
  using wide = typed_operation<Op, Wide>;
  using bits = typename typed_operation<Op, T>::bits;
  using total = typename wide::bits;
  /// As many cells as one load brings.
  static constexpr int length = is_cell_size<sizeof(T)> ? least(int{16 / sizeof(T)}, 8) : 1;
  static constexpr bool is_short = is_cell_size<sizeof(T)>;
  using operand_type = Wide;
  static constexpr size_t dense_bytes = sizeof(Wide);

  Output out;

  static ATOMSMITH_DETAIL_FN total widened(bits value) { return scatter::converted<Op, Wide, T>(value); }
  struct widening {
    ATOMSMITH_DETAIL_FN total operator()(bits value) const { return widened(value); }
  };

  static ATOMSMITH_DETAIL_FN void start(total& sum, const total& operand) { sum = operand; }
  static ATOMSMITH_DETAIL_FN void add(total& sum, const total& operand) { merge(sum, operand); }
  static ATOMSMITH_DETAIL_FN void merge(total& sum, const total& other) { sum = wide::apply(sum, other); }

  template <int Count>
  ATOMSMITH_DETAIL_FN void settle(size_t cell, const array<total, Count>& sums, size_t) const {
    out.template settle<Wide>(cell, sums);
  }

  struct settling {
    Output out;
    const Wide* sums_of_cells;
    size_t cells;

    ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t) const {
      const size_t first = number * length;
      if (first + length <= cells) return settle_from<length>(first);
      ATOMSMITH_DETAIL_ROLLED
      for (size_t cell = first; cell < cells; ++cell) settle_from<1>(cell);
    }

    template <int Count>
    ATOMSMITH_DETAIL_FN void settle_from(size_t first) const {
      const auto sums = scatter::load_items<Wide, total, Count>(sums_of_cells, first);
      bool changes = false;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) changes |= sums[k] != wide::identity();
      if (changes) out.template settle<Wide>(first, sums);
    }
  };

  static const char* refusal_of(bits64) { return nullptr; }

  template <class Width>
  struct totals {
    Output out;
    Width width;
    size_t count;
    Wide* cells;

    template <class Executor>
    totals(Executor& on, const operation_totals& accumulator, size_t rows, Width columns, bits64)
        : out(accumulator.out),
          width(columns),
          count(rows * columns),
          cells(scatter::take_filled(on, count, detail::bit_cast<Wide>(wide::identity()))) {}

    static size_t bytes_of_row(size_t columns) { return columns * sizeof(Wide); }

    template <class Use>
    void each_array(const totals& other, Use use) const {
      use(type_is<Op>{}, cells, other.cells, width);
    }

    template <class Executor, class Terms>
    void add(Executor& on, const Terms& terms) const {
      if constexpr (is_same<T, Wide>) on.template accumulate<Op>(cells, terms);
      else on.template accumulate<Op>(cells, terms.converted(widening{}));
    }

    template <class Executor>
    void settle(Executor& on) const {
      on.each(extent<one_column>{divided_up(count, length), {}, length}, settling{out, cells, count});
    }
  };
};

}  // namespace atomsmith::detail::scatter
