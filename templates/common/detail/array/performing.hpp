// Takes a call's options, and runs its work with the scratch memory that it needs.
#pragma once

#include <type_traits>

#include "foreign_arrays.hpp"

namespace atomsmith::detail::scatter {

/// An array's name and a pointer to the same items give the same kernels.
template <class Source> struct read_only : type_is<Source> {};
template <class Item> struct read_only<Item*> : type_is<const Item*> {};

template <class Source>
using read_only_t = typename read_only<Source>::type;

template <class Source>
static bool is_null([[maybe_unused]] const Source& source) {
  if constexpr (is_gathered<Source>) {
    return (is_null(source.x) && source.rows != 0) || is_null(source.source) || is_null(source.weights);
  } else if constexpr (is_pointer<Source> || is_strided<Source>) {
    return scatter::first_of(source) == nullptr;
  } else {
    return false;
  }
}

template <class... Options>
struct options : option_list<besides_tags<row_width, skip_index, scratch, scratch_query, sharded_t,
                                          policy::reproducible_t, policy::keep_subnormals_t>,
                             Options...> {
  static_assert(
      options::has_only_own,
      "after the count come only row_width, skip_index, scratch, scratch_query, sharded, policy::reproducible and "
      "policy::keep_subnormals");
  static constexpr bool is_query = options::template given<scratch_query> != 0,
                        has_memory = options::template given<scratch> != 0,
                        skips = options::template given<skip_index> != 0;

  ATOMSMITH_DETAIL_HOST_FN explicit options(Options... all)
      : width(detail::first_option<row_width>(all..., row_width{1}).cells),
        skipped(detail::first_option<skip_index>(all..., skip_index{0}).index),
        memory(detail::first_option<scratch>(all..., scratch{})),
        query(detail::first_option<scratch_query>(all..., scratch_query{}).bytes) {}

  template <class Index>
  ATOMSMITH_DETAIL_HOST_FN checked_keys<read_only_t<Index>, skips> keys_of(Index index, size_t size) const {
    static_assert(
        ::std::is_trivially_destructible_v<Index>,
        "the index and the values are pointers, or views with an operator[]; for a container, pass its data()");
    // Among unsigned indices, a negative number stands for the one that has its bits.
    using key = item_of<Index>;
    static_assert(is_integer<key> && sizeof(key) <= 8, "an index must be an integer of at most 64 bits");
    const bool wraps = scatter::widened(static_cast<::std::make_signed_t<key>>(skipped)) == skipped;
    return {{size, {}}, index, wraps ? scatter::widened(static_cast<key>(skipped)) : skipped};
  }

  bits64 width, skipped;
  scratch memory;
  size_t* query;
};

/// The one option that chooses an algorithm.
template <class... Options>
inline constexpr bool is_reproducible = (is_same<Options, policy::reproducible_t> || ...);

template <class Executor, class Options, class Work>
void rehearse_and_perform(Executor& on, const Options& asked, Work work) {
  on.refuse(Options::is_query && asked.query == nullptr, "the scratch_query has a null pointer");
  const auto needed_bytes = [&](bool frugal) {
    on.rehearse(frugal);
    if (on.is_well()) work();
    return on.needed_bytes();
  };
  const size_t bytes = needed_bytes(false);
  if (asked.query != nullptr) *asked.query = on.is_well() ? bytes : 0;
  if (Options::is_query || !on.is_well()) return;

  // Unless it can do without, this leaves the executor as it was.
  const auto does_without = [&] { return needed_bytes(true) == 0 || needed_bytes(false) == 0; };
  void* allocated = nullptr;
  if (Options::has_memory) {
    if (bytes > (asked.memory.memory != nullptr ? asked.memory.bytes : 0) && !does_without()) {
      on.fail(scatter_error::no_memory, "the scratch memory is smaller than a scratch_query asks for");
    }
  } else if (bytes != 0 && (on.allocates_cheaply() || !does_without())) {
    const char* const error = on.allocate(bytes, allocated);
    if (error != nullptr) allocated = nullptr;
    if (error != nullptr && !does_without()) on.fail(scatter_error::no_memory, error);
  }
  if (!on.is_well()) return;
  on.perform_in(Options::has_memory ? asked.memory.memory : allocated);
  // Even with no work, the status must be able to wait for the stream.
  on.begin();
  work();
  on.end();
  if (allocated != nullptr) on.release(allocated);
}

}  // namespace atomsmith::detail::scatter
