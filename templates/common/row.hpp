/// @file
/// `reduce_row`, which reduces several values under one key.
#pragma once

#include "detail/api/row_call.hpp"
#include "span.hpp"

ATOMSMITH_DETAIL_PUSH_WARNINGS
namespace atomsmith {

/// Reduces `values[k]` into `row[k]`, for each `k`. Each cell is updated atomically by itself.
///
/// The updates are relaxed, and at device scope unless a tag says otherwise. The options are `only_if` and scope, space
/// and policy tags. Lanes that pass the same `row` fold their values first, if the operation is associative.
/// With a `lock_table_ref` among the options, each cell is updated as by an `atomic_ref` that has it.
template <class Op, class T, class Value, detail::size_t Count, class... Options,
          class = detail::require_t<!detail::has_width<Options...>>>
ATOMSMITH_DETAIL_FN void reduce_row(T* row, const Value (&values)[Count], Options... options) {
  using call = detail::row_call<Op, T, true, Options...>;
  const detail::adjacent_cells<call, int{Count}> adjacent{const_cast<detail::bare_t<T>*>(row)};
  const auto cells = call::template with_any_locks<int{Count}>(adjacent, options...);
  const bool valid = detail::first_option<only_if>(options..., only_if(true)).valid;
  call::template updater<int{Count}, detail::bare_t<decltype(cells)>>::run(cells, call::operands_from(values), valid);
}

/// Reduces `values[k]` into `*cell(k)`, for any cells. It is faster with a `key` among the options.
///
/// `cell` is a lambda or another object. It is called with any `int` below `Count`, any number of times, but never in a
/// lane that passes `only_if(false)`.
template <class Op, class Function, class Value, detail::size_t Count, class... Options,
          class = detail::require_t<__is_class(Function) && !detail::has_width<Options...>>>
ATOMSMITH_DETAIL_FN void reduce_row(Function cell, const Value (&values)[Count], Options... options) {
  using T = typename detail::cell_of<Function>::type;
  using call = detail::row_call<Op, T, (detail::is_same<Options, key> || ...), Options...>;
  detail::backend::require_callable<int, Function>();
  const detail::separate_cells<call, int{Count}, Function> separate{
      cell, detail::first_option<key>(options..., key(0)).value};
  const bool valid = detail::first_option<only_if>(options..., only_if(true)).valid;
  if constexpr (sizeof(T) == 2 && Count % 2 == 0 && !call::has_locks && detail::gains_from_pairs<call>()) {
    using pairs = detail::paired_cells<call, int{Count}, Function>;
    const auto operands = detail::bit_cast<detail::array<detail::bits32, pairs::count>>(call::operands_from(values));
    call::template updater<pairs::count, pairs, typename pairs::type>::run(pairs{separate}, operands, valid);
  } else {
    const auto cells = call::template with_any_locks<int{Count}>(separate, options...);
    call::template updater<int{Count}, detail::bare_t<decltype(cells)>>::run(cells, call::operands_from(values), valid);
  }
}

/// Either of those, for `values` in a `std::array`, libcu++'s or a vector such as `float3`.
///
/// With a `row_width` among the options, `values` is instead a pointer or anything else with an `operator[]`. The width
/// may differ between lanes, and a lane that passes `only_if(false)` reads no values.
template <class Op, class Cells, class Values, class... Options,
          class = detail::require_t<!detail::is_c_array<Values> || detail::has_width<Options...>>>
ATOMSMITH_DETAIL_FN void reduce_row(Cells cells, const Values& values, Options... options) {
  if constexpr (detail::row_shape<Values>::count > 0) {
    ::atomsmith::reduce_row<Op>(cells, detail::as_row(values).items, options...);
  } else if constexpr (!detail::has_width<Options...>) {
    static_assert(detail::never<Values>,
                  "reduce_row takes its values as an array of a fixed length, such as float[3], or else a row_width");
  } else {
    static_assert(detail::option_list<detail::besides_tags<row_width>, Options...>::template given<row_width> == 1);
    using T = detail::bare_t<typename detail::cell_of<Cells>::type>;
    // The widest vector instructions take 16 bytes.
    constexpr int piece = sizeof(T) == 2 ? 8 : 4;
    const auto width = static_cast<int>(detail::first_option<row_width>(options...).cells);
    const bool valid = detail::first_option<only_if>(options..., only_if(true)).valid;
    int first = 0;
    ATOMSMITH_DETAIL_ROLLED
    for (; width - first >= piece; first += piece) {
      ::atomsmith::reduce_row<Op>(detail::cells_from(cells, first),
                                  detail::values_from<T, piece>(values, first, valid).items,
                                  detail::for_piece(options, first)...);
    }
    ATOMSMITH_DETAIL_ROLLED
    for (; first < width; ++first) {
      ::atomsmith::reduce_row<Op>(detail::cells_from(cells, first),
                                  detail::values_from<T, 1>(values, first, valid).items,
                                  detail::for_piece(options, first)...);
    }
  }
}

}  // namespace atomsmith
ATOMSMITH_DETAIL_POP_WARNINGS
