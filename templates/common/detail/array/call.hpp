// Checks the arguments of a function of scatter.hpp, and runs its algorithm.
#pragma once

#include "algorithms.hpp"
#include "plan.hpp"

namespace atomsmith::detail::scatter {

/// The values of type `T`, as so many of its `Part`s.
template <class T, class Part, class Values>
static auto values_of(const Values& values) {
  static_assert(::std::is_trivially_destructible_v<Values>,
                "the index and the values are pointers, or views with an operator[]; for a container, pass its data()");
  if constexpr (is_gathered<Values>) {
    const auto x = scatter::values_of<T, Part>(values.x);
    return gathered<bare_t<decltype(x)>, read_only_t<decltype(values.source)>, read_only_t<decltype(values.weights)>>(
        x, values.rows, values.source, values.weights);
  } else if constexpr (is_same<T, Part>) {
    return read_only_t<Values>(values);
  } else if constexpr (is_same<read_only_t<Values>, const T*>) {
    return static_cast<const Part*>(static_cast<const void*>(values));
  } else {
    return components<T, Part, read_only_t<Values>>{values};
  }
}

template <class Executor, class Index, class Values, class Options>
auto keys_of([[maybe_unused]] Executor& on, const Index& index, [[maybe_unused]] const Values& values, bits64 size,
             [[maybe_unused]] bits64 count, [[maybe_unused]] const Options& asked) {
  if constexpr (is_same<Index, scatter_plan>) {
    static_assert(!Options::skips, "give the skip_index to the plan when it is made");
    return plan_access::keys_of(on, index, size, count);
  } else {
    const auto checked = asked.keys_of(index, static_cast<size_t>(size));
    if constexpr (is_gathered<Values>) {
      return sourced_keys<bare_t<decltype(checked)>, read_only_t<decltype(values.source)>>{checked, values.source,
                                                                                           values.rows};
    } else {
      return checked;
    }
  }
}

template <class Out> struct cell_of {
  static_assert(never<Out>, "the output is a pointer, a Kokkos View or an mdspan; for a container, pass its data()");
};
template <class T> struct cell_of<T*> : type_is<T> {};
template <class T> struct cell_of<strided<T>> : type_is<T> {};

template <class Out>
using cell_of_t =
    typename cell_of<decltype(scatter::native<true>(::std::declval<executor&>(), ::std::declval<Out>(), 0, 0))>::type;

template <class Executor, class Algorithm, class Out, class Size, class Index, class Values, class Count,
          class... Options>
scatter_status run(Executor& on, Algorithm algorithm, const Out& given_out, Size size, const Index& given_index,
                   const Values& given_values, Count count, Options... given) {
  using T = cell_of_t<Out>;
  using Op = typename Algorithm::operation;
  using laws = typed_operation<Op, T>;
  static_assert(!is_const<T>, "the output cannot be const");
  static_assert(is_integer<Size> && is_integer<Count> && sizeof(Size) <= 8 && sizeof(Count) <= 8,
                "the size and the count must be integers");
  static_assert((laws::associative || laws::is_encoded) && laws::commutative,
                "a scatter needs an operation that is associative and commutative");
  static_assert(!laws::takes_offsets, "a scatter cannot add offsets to pointers");

  using part = typename parts_of<Op, T>::part;
  constexpr size_t parts = parts_of<Op, T>::count;
  using asked_type = options<Options...>;
  static_assert(Executor::has_ranks || asked_type::template given<sharded_t> == 0, "sharded needs on_ranks");
  const asked_type asked(given...);

  // A negative number turns into a huge one.
  const auto rows = static_cast<bits64>(static_cast<long long>(size)),
             inputs = static_cast<bits64>(static_cast<long long>(count));
  constexpr bits64 most_cells = ~size_t{0} / 2 / sizeof(T);
  const bits64 most_rows = most_cells / (asked.width != 0 ? asked.width : 1);
  on.refuse(asked.width > most_cells, "the row_width is negative or too large");
  on.refuse(rows > most_rows, "the size is negative or too large");
  on.refuse(inputs > most_rows, "the count is negative or too large");
  constexpr bool has_width = asked_type::template given<row_width> != 0;
  const auto out = scatter::native<has_width>(on, given_out, asked.is_query ? 0 : rows, asked.width);
  const auto index = scatter::native<false>(on, given_index, asked.is_query ? 0 : inputs, 1);
  const auto values = scatter::native<has_width>(on, given_values, asked.is_query ? 0 : inputs, asked.width);
  if constexpr (is_gathered<Values>)
    on.refuse(values.rows > most_rows, "the rows to gather from are negative or too many");
  if (!asked.is_query && asked.width != 0) {
    on.refuse(scatter::is_null(out) && rows != 0, "the output is a null pointer");
    on.refuse((scatter::is_null(index) || scatter::is_null(values)) && inputs != 0,
              "the index or the values are a null pointer");
    constexpr size_t alignment =
        Executor::needs_aligned_cells && is_cell_size<sizeof(T)> && !laws::by_field ? sizeof(T) / parts : 1;
    on.refuse(address_value(scatter::first_of(out)) % alignment != 0,
              "the output's cells are not aligned to their size");
  }

  const auto keys = scatter::keys_of(on, index, values, rows, inputs, asked);
  const auto items = scatter::values_of<T, part>(values);
  constexpr bool in_rows = parts > 1 || has_width;
  terms<part, bare_t<decltype(keys)>, bare_t<decltype(items)>, choose_t<in_rows, size_t, one_column>> all{
      keys, items, static_cast<size_t>(inputs), {}, {}};
  if constexpr (in_rows) all.width = static_cast<size_t>(asked.width) * parts;
  if constexpr (Executor::has_ranks) {
    on.carry_out(algorithm, out, all, asked);
  } else {
    scatter::rehearse_and_perform(on, asked, [&] {
      all.keys.alarm = on.alarm;
      if (all.width == 0 || (all.count == 0 && !Algorithm::writes_without_terms)) return;
      scatter::with_plain_output(on, out, all.keys.size,
                                 [&](T* cells) { algorithm(on, static_cast<part*>(static_cast<void*>(cells)), all); });
    });
  }
  return on.status;
}

}  // namespace atomsmith::detail::scatter
