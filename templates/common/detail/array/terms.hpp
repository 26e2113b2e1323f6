// The input of a scatter: which cell each term goes to, and what it brings.
//
// Loading is kept apart from checking and converting, so that a GPU's thread can have many loads in flight.
#pragma once

#include <utility>

#include "../../atomic.hpp"
#include "../backends/runtime.hpp"
#include "../block/counters.hpp"
#include "../block/typed_operation.hpp"

namespace atomsmith::detail::scatter {

/// The row or cell of a term that is left out.
inline constexpr size_t nowhere = ~size_t{0};

/// The policy of every update that a scatter makes.
using with_subnormals = tag<family::policy, unsigned{mend_subnormals_bit}>;

/// The width of a call without `row_width`. Other widths are a `size_t`.
struct one_column {
  ATOMSMITH_DETAIL_CONSTEXPR operator size_t() const { return 1; }
};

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

/// `Count` items from `first` on, each converted to a `T` and given as `Bits`. They are read `Once` or again soon.
template <class T, class Bits, int Count, bool Once = true, class Source>
ATOMSMITH_DETAIL_FN array<Bits, Count> load_items(const Source& source, size_t first) {
  if constexpr (is_pointer<Source> && is_same<item_of<Source>, T> && is_cell_size<sizeof(T)> && Once) {
    constexpr int together = sizeof(T) * Count <= 16 ? Count : int{16 / sizeof(T)};
    using chunk = bits_t<sizeof(T) * together>;
    if constexpr (alignof(T) < sizeof(chunk)) {
      const bool is_aligned = address_value(source + first) % sizeof(chunk) == 0;
      if (!ATOMSMITH_DETAIL_LIKELY(is_aligned)) return scatter::load_items<T, Bits, Count, false>(source, first);
    }
    const auto* const chunks = static_cast<const chunk*>(static_cast<const void*>(source + first));
    array<chunk, Count / together> loaded;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count / together; ++k) loaded[k] = runtime::read_once(chunks + k);
    return detail::bit_cast<array<Bits, Count>>(loaded);
  } else {
    array<Bits, Count> items;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) {
      items[k] = detail::bit_cast<Bits>(subscript<T, Source>{&source}(first + static_cast<size_t>(k)));
    }
    return items;
  }
}

/// The user's indices, each of which is the row of its term.
template <class Index>
struct checked_keys {
  using key = item_of<Index>;
  static_assert(is_integer<key> && sizeof(key) <= 8, "an index must be an integer of at most 64 bits");

  Index index;
  size_t size;
  ticket alarm;

  template <int Count, bool Once = true>
  ATOMSMITH_DETAIL_FN array<key, Count> load(size_t first) const {
    return scatter::load_items<key, key, Count, Once>(index, first);
  }

  /// A negative key becomes a huge one.
  static ATOMSMITH_DETAIL_FN bits64 widened(key loaded) {
    return static_cast<bits64>(static_cast<choose_t<is_signed<key>, long long, bits64>>(loaded));
  }

  static ATOMSMITH_DETAIL_FN bool leaves_out_all() { return false; }
  ATOMSMITH_DETAIL_FN bool is_good(key loaded) const { return widened(loaded) < size; }
  static ATOMSMITH_DETAIL_FN size_t row_of_good(key loaded) { return static_cast<size_t>(widened(loaded)); }
};

/// It reports a bad key.
template <class Keys>
ATOMSMITH_DETAIL_FN size_t row_of(const Keys& keys, typename Keys::key loaded) {
  if (ATOMSMITH_DETAIL_LIKELY(keys.is_good(loaded))) return keys.row_of_good(loaded);
  // On a GPU, an older call that shares the word, such as one in a graph, must not hide this one's report.
  if constexpr (has_lanes<backend>) detail::raise_to(keys.alarm.word, keys.alarm.number);
  else ::atomsmith::store(keys.alarm.word, keys.alarm.number, order::relaxed);
  return nowhere;
}

template <class Keys>
ATOMSMITH_DETAIL_FN size_t row_at(const Keys& keys, size_t position) {
  return scatter::row_of(keys, keys.template load<1, false>(position)[0]);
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

struct unchanged {
  template <class Bits>
  ATOMSMITH_DETAIL_FN Bits operator()(Bits value, size_t) const {
    return value;
  }
};

/// `count` rows of values of type `T`. `convert(bits, cell)` makes each into the operand for its cell. Where
/// the result is not used, it may be called for cell 0, even if there is none.
template <class T, class Keys, class Values, class Width, class Convert = unchanged>
struct terms {
  using bits = bits_of<T>;
  using keys_type = Keys;
  static constexpr bool in_rows = !is_same<Width, one_column>;

  Keys keys;
  Values values;
  size_t count;
  Width width;
  Convert convert;

  template <int Count, bool Once = true>
  ATOMSMITH_DETAIL_FN array<bits, Count> load(size_t first) const {
    return scatter::load_items<T, bits, Count, Once>(values, first);
  }

  template <class Other>
  ATOMSMITH_DETAIL_HOST_FN terms<T, Keys, Values, Width, Other> converted(Other other) const {
    return {keys, values, count, width, other};
  }

  template <class Other>
  ATOMSMITH_DETAIL_HOST_FN terms<T, Other, Values, Width, Convert> under(Other other) const {
    return {other, values, count, width, convert};
  }

  /// A one for each row.
  template <class Count>
  ATOMSMITH_DETAIL_HOST_FN terms<Count, Keys, ones<Count>, one_column> counted() const {
    return {keys, {}, count, {}, {}};
  }
};

/// The one NaN of a reproducible result. Processors differ in the NaN that a conversion to 16 bits gives.
template <class Type>
ATOMSMITH_DETAIL_FN typename Type::bits the_nan() {
  const auto encoded = Type::encode(not_a_number<typename Type::value>());
  constexpr auto fullest = static_cast<typename Type::bits>(all_ones<typename Type::bits>() >> 1);
  return Type::is_encoded && is_nan(Type::decode(fullest)) ? fullest : encoded;
}

}  // namespace atomsmith::detail::scatter
