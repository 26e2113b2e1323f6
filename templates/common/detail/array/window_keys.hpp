// How terms reach the window of an exact sum: the sample that places it, and the keys that send each to its word.
#pragma once

#include "exact_window.hpp"

namespace atomsmith::detail::scatter {

/// The cell and the value of an item of the input.
template <class Terms>
struct flat_term {
  typename Terms::keys_type::key key;
  typename Terms::bits value;
  decltype(Terms::width) column;

  template <int Count, unsigned How>
  static ATOMSMITH_DETAIL_FN array<flat_term, Count> load(const Terms& terms, size_t first) {
    array<flat_term, Count> loaded;
    if constexpr (Terms::in_rows) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) {
        const size_t item = first + static_cast<size_t>(k), position = item / terms.width;
        const spot place{item, position, item - position * terms.width};
        loaded[k] = {scatter::key_at(terms.keys, position), terms.template load<1, again>(place)[0], place.column};
      }
    } else {
      const auto keys = terms.keys.template load<Count, How>(first);
      const auto values = terms.template load<Count, How>(terms.at(first));
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) loaded[k] = {keys[k], values[k], {}};
    }
    return loaded;
  }

  ATOMSMITH_DETAIL_FN size_t cell(const Terms& terms) const {
    if constexpr (Terms::in_rows) return terms.keys.row_of_good(key) * terms.width + column;
    else return terms.keys.row_of_good(key);
  }
};

/// Keys that send each value to its word of the window.
template <class T, class Terms>
struct window_keys : keys_base {
  using key = flat_term<Terms>;
  static constexpr bool brings_operand = true;

  Terms terms;
  window<T> span;
  int half;

  template <int Count, unsigned How = once>
  ATOMSMITH_DETAIL_FN array<key, Count> load(size_t first) const {
    return key::template load<Count, How>(terms, first);
  }
  template <int Count>
  ATOMSMITH_DETAIL_FN bool is_aligned() const {
    return Terms::in_rows || (terms.keys.template is_aligned<Count>() && terms.template has_aligned_pieces<Count>());
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  ATOMSMITH_DETAIL_FN void prepare() { span = span.placed(); }

  ATOMSMITH_DETAIL_FN bool is_skipped(const key& loaded) const { return terms.keys.is_skipped(loaded.key); }
  ATOMSMITH_DETAIL_FN bool is_good(const key& loaded) const { return terms.keys.is_good(loaded.key); }
  ATOMSMITH_DETAIL_FN size_t row_of_good(const key& loaded) const {
    return static_cast<unsigned>(span.share_of(span.decoded(loaded.value)).word) * span.cells + loaded.cell(terms);
  }
  ATOMSMITH_DETAIL_FN bits64 operand(const key& loaded) const {
    return span.share_of(span.decoded(loaded.value), half).operand;
  }
};

/// What `share_of` does for each exponent. A CPU would otherwise spend most of its time on working that out.
template <class T, class File = this_file>
struct exponent_table {
  using parts = typename window<T>::parts;
  static constexpr size_t size = (parts::infinity >> parts::fraction_bits) + 1;

  struct entry {
    size_t first_cell;
    /// The `factor` is zero for an outlier.
    bits64 leading_bit, factor;
  };

  window<T> span;
  entry* entries;

  /// Fills in an entry.
  ATOMSMITH_DETAIL_FN void operator()(size_t exponent, size_t) const {
    const scaled_integer term = parts::taken_apart(static_cast<typename parts::bits>(exponent) << parts::fraction_bits);
    const auto [word, factor] = span.digit_at(term.position - span.placed().bottom);
    entries[exponent] = {static_cast<size_t>(word) * span.cells, term.magnitude,
                         word == span.digits ? 0 : static_cast<bits64>(factor)};
  }
};

template <class T, class Terms>
struct tabled_window_keys : window_keys<T, Terms> {
  using parts = typename window<T>::parts;
  using key = flat_term<Terms>;

  const typename exponent_table<T>::entry* entries;

  ATOMSMITH_DETAIL_FN const auto& entry_of(const key& loaded) const {
    return entries[(window<T>::decoded(loaded.value) & parts::infinity) >> parts::fraction_bits];
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  ATOMSMITH_DETAIL_FN size_t row_of_good(const key& loaded) const {
    return entry_of(loaded).first_cell + loaded.cell(this->terms);
  }

  /// Zeros and signs come at random, so it does not branch on them. An outlier gives one, unless it is a zero.
  ATOMSMITH_DETAIL_FN bits64 operand(const key& loaded) const {
    const auto value = window<T>::decoded(loaded.value);
    const bits64 magnitude = (value & parts::fraction) | entry_of(loaded).leading_bit, factor = entry_of(loaded).factor;
    const bits64 scaled = static_cast<bits64>(window<T>::part_of(magnitude, this->half)) * factor;
    const bits64 if_negative = 0 - bits64{value >= parts::sign};
    return (scaled ^ if_negative) - if_negative + bits64{factor < bits64{magnitude != 0}};
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

template <class T, class Terms, class Max = known::max>
struct placing_window {
  Terms terms;
  window<T> span;
  size_t stride;

  ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t) const {
    // The steps are uneven, so that they do not fall in with a period of the values.
    const size_t item = number * stride + (number * 0x9E37'79B1U >> 12) % stride;
    const auto term = flat_term<Terms>::template load<1, again>(terms, item)[0];
    const auto value = span.decoded(term.value);
    if (!terms.keys.is_good(term.key) || !window<T>::parts::is_finite(value)) return;
    const auto position = static_cast<bits64>(window<T>::parts::taken_apart(value).position);
    ::atomsmith::reduce_op<Max>(&span.shared->top_position, position, space::global);
  }
};

}  // namespace atomsmith::detail::scatter
