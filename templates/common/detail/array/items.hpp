// Reads a user's arrays: pointers, iterators and views.
#pragma once

#include <utility>

#include "../../atomic.hpp"
#include "../backends/runtime.hpp"

namespace atomsmith::detail::scatter {

/// An iterator says what its items are, which its `operator[]` may hide behind a proxy, and what type that takes.
template <class Source, class = void>
struct items_of {
  using position = size_t;
  using type = bare_t<decltype(::std::declval<const Source&>()[size_t{}])>;
};

template <class Source>
struct items_of<Source, void_t<typename Source::iterator_category>> {
  using position = typename Source::difference_type;
  using type = bare_t<typename Source::value_type>;
};

template <class Source> using item_of = typename items_of<Source>::type;

/// Rows of `width` items with any strides, which count items.
template <class T>
struct strided {
  ATOMSMITH_DETAIL_HOST_FN strided(T* data, size_t columns, ptrdiff_t row_step, ptrdiff_t column_step)
      : first(data),
        width(columns),
        row_stride(row_step),
        column_stride(column_step),
        is_plain(row_step == static_cast<ptrdiff_t>(columns) && (columns <= 1 || column_step == 1)) {}

  T* first;
  size_t width;
  ptrdiff_t row_stride, column_stride;
  /// Whether a pointer can walk them.
  bool is_plain;

  ATOMSMITH_DETAIL_FN T* at(size_t row, size_t column) const {
    return first + static_cast<ptrdiff_t>(row) * row_stride + static_cast<ptrdiff_t>(column) * column_stride;
  }
  ATOMSMITH_DETAIL_FN const T& operator[](size_t item) const {
    return is_plain ? first[item] : *at(item / width, item % width);
  }
};

template <class Source> inline constexpr bool is_strided = false;
template <class T> inline constexpr bool is_strided<strided<T>> = true;

/// A user's `operator[]` and the conversion of its result, each of which may exist on the host alone or on the device
/// alone.
template <class T, class Source>
struct subscript {
  const Source* source;

  ATOMSMITH_NO_EXEC_CHECK
  ATOMSMITH_DETAIL_FN T operator()(size_t position) const {
    if constexpr (!is_pointer<Source> || !is_same<item_of<Source>, T>) {
      backend::require_callable<subscripted<T>, const Source>();
    }
    return static_cast<T>((*source)[static_cast<typename items_of<Source>::position>(position)]);
  }
};

/// How items are read: `once` or `again` soon, and whether the caller has found that they are `aligned`.
enum reading : unsigned { again = 0, once = 1, aligned = 2 };

template <class T, class Source>
inline constexpr bool is_array_of = is_pointer<Source> && is_same<item_of<Source>, T> && is_cell_size<sizeof(T)>;

/// How many bytes of so many items one instruction loads.
template <class T, int Count> inline constexpr size_t load_bytes = sizeof(T) * Count < 16 ? sizeof(T) * Count : 16;

/// Whether `Count` items from `first` on, or from any multiple of `Count` later, may be read as `aligned`.
template <class T, int Count, class Source>
ATOMSMITH_DETAIL_FN bool is_aligned([[maybe_unused]] const Source& source, [[maybe_unused]] size_t first = 0) {
  if constexpr (is_strided<Source>) {
    return !source.is_plain || scatter::is_aligned<T, Count>(source.first, first);
  } else if constexpr (is_array_of<T, Source>) {
    return (address_value(source) + first * sizeof(T)) % load_bytes<T, Count> == 0;
  } else {
    return true;
  }
}

/// `Count` items from `first` on, each converted to a `T`. A `Word` holds one or more of them.
template <class T, class Word, int Count, unsigned How = once, class Source>
ATOMSMITH_DETAIL_FN auto load_items(const Source& source, size_t first) {
  using words = array<Word, int{Count * sizeof(T) / sizeof(Word)}>;
  constexpr bool in_chunks = is_array_of<T, Source> && (How != again || Count > 1);
  if constexpr (in_chunks && ((How & aligned) != 0 || alignof(T) >= load_bytes<T, Count>)) {
    using chunk = bits_t<load_bytes<T, Count>>;
    const auto* const chunks = static_cast<const chunk*>(static_cast<const void*>(source + first));
    array<chunk, int{sizeof(words) / sizeof(chunk)}> loaded;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < int{sizeof(words) / sizeof(chunk)}; ++k) {
      loaded[k] = (How & once) != 0 ? runtime::read_once(chunks + k) : detail::read(chunks + k);
    }
    return detail::bit_cast<words>(loaded);
  } else {
    if constexpr (is_strided<Source>) {
      if (source.is_plain) return scatter::load_items<T, Word, Count, How>(source.first, first);
    } else if constexpr (in_chunks) {
      if (ATOMSMITH_DETAIL_LIKELY((scatter::is_aligned<T, Count>(source, first)))) {
        return scatter::load_items<T, Word, Count, How | aligned>(source, first);
      }
    }
    using item = choose_t<sizeof(Word) == sizeof(T), Word, bits_of<T>>;
    array<item, Count> items;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) {
      items[k] = detail::bit_cast<item>(subscript<T, Source>{&source}(first + static_cast<size_t>(k)));
    }
    if constexpr (is_same<item, Word>) return items;
    else return detail::bit_cast<words>(items);
  }
}

/// A negative index becomes a huge one.
template <class Integer>
ATOMSMITH_DETAIL_CONSTEXPR bits64 widened(Integer index) {
  static_assert(is_integer<Integer> && sizeof(Integer) <= 8, "an index must be an integer of at most 64 bits");
  return static_cast<bits64>(static_cast<choose_t<is_signed<Integer>, long long, bits64>>(index));
}

/// Calls `use(item, k)` for each. A long `use` should be `Rolled`, which leaves the items out of order.
template <bool Rolled, class Item, int Count, class Use>
ATOMSMITH_DETAIL_FN void each_of(array<Item, Count>& items, Use use) {
  if constexpr (Rolled || runtime::compiles_at_launch) {
    // Shifting keeps the items in registers, which indexing by `k` would not.
    ATOMSMITH_DETAIL_ROLLED
    for (int k = 0; k < Count; ++k) {
      use(items[0], k);
      ATOMSMITH_DETAIL_UNROLLED
      for (int next = 1; next < Count; ++next) items[next - 1] = items[next];
    }
  } else {
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) use(items[k], k);
  }
}

/// The values of a count.
template <class T>
struct ones {
  ATOMSMITH_DETAIL_FN T operator[](size_t) const { return T(1); }
};

/// The values of a vector or complex type, one component after another.
template <class Whole, class Part, class Values>
struct components {
  static constexpr int count = sizeof(Whole) / sizeof(Part);

  Values values;

  ATOMSMITH_DETAIL_FN Part operator[](size_t position) const {
    const auto parts = detail::bit_cast<array<Part, count>>(subscript<Whole, Values>{&values}(position / count));
    return parts[static_cast<int>(position % count)];
  }
};

}  // namespace atomsmith::detail::scatter
