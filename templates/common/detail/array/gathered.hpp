// Values that a scatter fetches through a second index, and may weigh.
#pragma once

#include "../block/accumulators.hpp"
#include "keys.hpp"

namespace atomsmith {

namespace detail::scatter {
struct unweighted {};
}  // namespace detail::scatter

/// Stands in for the values of a scatter: term `i` is `weights[i] * x[source[i]]`, and no array of those is made.
///
/// `x` has `rows` rows of the call's width. A `source[i]` outside them is a bad index. The weights are optional.
template <class X, class Source, class Weights = detail::scatter::unweighted>
struct gathered {
  /// `table` is `x`, with so many `table_rows`. Each term has one of the `sources` and one of the `factors`.
  template <class Rows>
  ATOMSMITH_DETAIL_HOST_FN gathered(X table, Rows table_rows, Source sources, Weights factors = {})
      : x(table), rows(detail::scatter::widened(table_rows)), source(sources), weights(factors) {}

  X x;
  detail::bits64 rows;
  Source source;
  Weights weights;
};

namespace detail::scatter {

template <class Values> inline constexpr bool is_gathered = false;
template <class X, class Source, class Weights> inline constexpr bool is_gathered<gathered<X, Source, Weights>> = true;

/// The product is rounded to a `T`.
template <class T, class Bits, class Weight>
ATOMSMITH_DETAIL_FN Bits weighted(Bits value, Weight weight) {
  if constexpr (is_real<T>) {
    using type = type_of<T>;
    using real = typename type::value;
    if constexpr (is_real<Weight> && !is_float<Weight>) {
      return scatter::weighted<T>(value, type_of<Weight>::decode(to_bits(weight)));
    } else {
      return type::encode(detail::product(type::decode(value), static_cast<real>(weight)));
    }
  } else {
    static_assert(is_integer<T> && is_integer<Weight>,
                  "weights are for floats, for sums of vectors, and for integers if they are integers too");
    return to_bits(detail::product(from_bits<T>(value), static_cast<T>(weight)));
  }
}

/// What is known of a term beside its values: for a gather, its weight.
template <class Values, class = void>
struct weight_of {
  static constexpr bool is_used = false;

  ATOMSMITH_DETAIL_FN void load(const Values&, size_t) {}
  template <class T, class Bits> ATOMSMITH_DETAIL_FN Bits applied_to(Bits value) const { return value; }
};

template <class X, class Source, class Weights>
struct weight_of<gathered<X, Source, Weights>, require_t<!is_same<Weights, unweighted>>> {
  using item = item_of<Weights>;
  static_assert(is_real<item> || is_integer<item>, "a weight must be a real number or an integer");

  static constexpr bool is_used = true;

  bits_of<item> bits;

  ATOMSMITH_DETAIL_FN void load(const gathered<X, Source, Weights>& values, size_t position) {
    bits = scatter::load_items<item, bits_of<item>, 1, false>(values.weights, position)[0];
  }
  template <class T, class Bits>
  ATOMSMITH_DETAIL_FN Bits applied_to(Bits value) const {
    return scatter::weighted<T>(value, detail::bit_cast<item>(bits));
  }
};

/// Keys that also leave out a term whose source is bad.
template <class Keys, class Source>
struct sourced_keys : Keys {
  using item = item_of<Source>;
  struct key {
    typename Keys::key target;
    item source;
  };

  Source source;
  bits64 source_rows;

  template <int Count, unsigned How = once>
  ATOMSMITH_DETAIL_FN array<key, Count> load(size_t first) const {
    const auto targets = Keys::template load<Count, How>(first);
    const auto sources = scatter::load_items<item, item, Count, How & aligned>(source, first);
    array<key, Count> both;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) both[k] = {targets[k], sources[k]};
    return both;
  }
  template <int Count>
  ATOMSMITH_DETAIL_FN bool is_aligned() const {
    return Keys::template is_aligned<Count>() && scatter::is_aligned<item, Count>(source);
  }

  ATOMSMITH_DETAIL_FN bool is_skipped(const key& loaded) const { return Keys::is_skipped(loaded.target); }
  ATOMSMITH_DETAIL_FN bool is_good(const key& loaded) const {
    return Keys::is_good(loaded.target) && scatter::widened(loaded.source) < source_rows;
  }
  ATOMSMITH_DETAIL_FN size_t row_of_good(const key& loaded) const { return Keys::row_of_good(loaded.target); }
};

}  // namespace detail::scatter
}  // namespace atomsmith
