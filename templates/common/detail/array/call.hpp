// Checks the arguments of a function of scatter.hpp, and runs its algorithm with the scratch memory that it needs.
#pragma once

#include "algorithms.hpp"

namespace atomsmith::detail::scatter {

template <class... Options>
struct options
    : option_list<besides_tags<row_width, scratch, scratch_query, policy::reproducible_t, policy::keep_subnormals_t>,
                  Options...> {
  static_assert(
      options::has_only_own,
      "after the count come only row_width, scratch, scratch_query, policy::reproducible and policy::keep_subnormals");

  ATOMSMITH_DETAIL_HOST_FN explicit options(Options... all)
      : width(detail::first_option<row_width>(all..., row_width{1}).cells),
        memory(detail::first_option<scratch>(all..., scratch{})),
        query(detail::first_option<scratch_query>(all..., scratch_query{}).bytes) {}

  bits64 width;
  scratch memory;
  size_t* query;
};

/// The one option that chooses an algorithm. Calls that differ only in the others share their kernels.
template <class... Options>
inline constexpr bool is_reproducible = (is_same<Options, policy::reproducible_t> || ...);

/// An array's name and a pointer to the same items give the same kernels.
template <class Source> struct read_only : type_is<Source> {};
template <class Item> struct read_only<Item*> : type_is<const Item*> {};

template <class Source>
static bool is_null([[maybe_unused]] const Source& source) {
  if constexpr (is_pointer<Source>) return source == nullptr;
  else return false;
}

template <class Executor, class Algorithm, class T, class Terms, class Options>
void rehearse_and_perform(Executor& on, Algorithm algorithm, T* out, Terms terms, const Options& asked) {
  const auto is_well = [&] { return on.status.error() == scatter_error::none; };
  // Even with no work, the status must be able to wait for the stream.
  const bool has_work = terms.width != 0 && (terms.count != 0 || Algorithm::writes_without_terms);
  if (has_work) algorithm(on, out, terms);
  const size_t bytes = on.needed_bytes();
  if (asked.query != nullptr) *asked.query = bytes;
  if (Options::template given<scratch_query> != 0 || !is_well()) return;

  const bool allocates = Options::template given<scratch> == 0 && bytes != 0;
  void* const memory = allocates ? on.allocate(bytes) : asked.memory.memory;
  if (!allocates && bytes > (memory != nullptr ? asked.memory.bytes : 0)) {
    on.fail(scatter_error::no_memory, "the scratch memory is smaller than a scratch_query asks for");
  }
  if (!is_well()) return;
  on.perform_in(memory);
  on.begin();
  terms.keys.alarm = on.alarm;
  if (has_work) algorithm(on, out, terms);
  on.end();
  if (allocates) on.release(memory);
}

template <class Executor, class Algorithm, class T, class Size, class Index, class Values, class Count,
          class... Options>
scatter_status run(Executor& on, Algorithm algorithm, T* out, Size size, Index index, Values values, Count count,
                   Options... given) {
  using Op = typename Algorithm::operation;
  using laws = typed_operation<Op, T>;
  static_assert(!is_const<T>, "the output cannot be const");
  static_assert(is_integer<Size> && is_integer<Count> && sizeof(Size) <= 8 && sizeof(Count) <= 8,
                "the size and the count must be integers");
  static_assert((laws::associative || laws::is_encoded) && laws::commutative,
                "a scatter needs an operation that is associative and commutative");
  static_assert(!laws::takes_offsets, "a scatter cannot add offsets to pointers");
  static_assert(::std::is_trivially_destructible_v<Index> && ::std::is_trivially_destructible_v<Values>,
                "the index and the values are pointers, or views with an operator[]; for a container, pass its data()");

  constexpr size_t parts = parts_of<Op, T>::count;
  using asked_type = options<Options...>;
  const asked_type asked(given...);

  // A negative number turns into a huge one.
  const auto rows = static_cast<bits64>(static_cast<long long>(size)),
             inputs = static_cast<bits64>(static_cast<long long>(count));
  constexpr bits64 most_cells = ~size_t{0} / 2 / sizeof(T);
  const bits64 most_rows = most_cells / (asked.width != 0 ? asked.width : 1);
  const auto refuse = [&](bool is_wrong, const char* cause) {
    if (is_wrong) on.fail(scatter_error::bad_argument, cause);
  };
  refuse(asked.width > most_cells, "the row_width is negative or too large");
  refuse(rows > most_rows, "the size is negative or too large");
  refuse(inputs > most_rows, "the count is negative or too large");
  if constexpr (asked_type::template given<scratch_query> != 0) {
    refuse(asked.query == nullptr, "the scratch_query has a null pointer");
  } else if (asked.width != 0) {
    refuse(out == nullptr && rows != 0, "the output is a null pointer");
    refuse((scatter::is_null(index) || scatter::is_null(values)) && inputs != 0,
           "the index or the values are a null pointer");
    constexpr size_t alignment =
        Executor::needs_aligned_cells && is_cell_size<sizeof(T)> && !laws::by_field ? sizeof(T) / parts : 1;
    refuse(address_value(out) % alignment != 0, "the output's cells are not aligned to their size");
  }
  if (asked.query != nullptr) *asked.query = 0;
  if (on.status.error() != scatter_error::none) return on.status;

  using keys = checked_keys<typename read_only<Index>::type>;
  using source = typename read_only<Values>::type;
  const auto perform = [&](auto* cells, auto items, auto width) {
    using input = terms<bare_t<decltype(*cells)>, keys, decltype(items), decltype(width)>;
    const input all{{index, static_cast<size_t>(rows), {}}, items, static_cast<size_t>(inputs), width, {}};
    scatter::rehearse_and_perform(on, algorithm, cells, all, asked);
  };
  const size_t width = static_cast<size_t>(asked.width) * parts;
  if constexpr (parts > 1) {
    using part = typename parts_of<Op, T>::part;
    auto* const cells = static_cast<part*>(static_cast<void*>(out));
    if constexpr (is_same<source, const T*>) {
      perform(cells, static_cast<const part*>(static_cast<const void*>(values)), width);
    } else perform(cells, components<T, part, source>{values}, width);
  } else if constexpr (asked_type::template given<row_width> != 0) {
    perform(out, source(values), width);
  } else {
    perform(out, source(values), one_column{});
  }
  return on.status;
}

}  // namespace atomsmith::detail::scatter
