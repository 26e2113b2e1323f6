// The input of a scatter: which cell each term goes to, and what it brings.
#pragma once

#include "../block/typed_operation.hpp"
#include "gathered.hpp"

namespace atomsmith::detail::scatter {

/// The policy of every update that a scatter makes.
using with_subnormals = tag<family::policy, unsigned{mend_subnormals_bit}>;

/// The width of a call without `row_width`. Other widths are a `size_t`.
struct one_column {
  ATOMSMITH_DETAIL_CONSTEXPR operator size_t() const { return 1; }
};

/// A value's place in the input, told in both ways: an array needs the `item`, and a gather the other two.
struct spot {
  size_t item, position, column;
};

struct unchanged {
  template <class Bits>
  ATOMSMITH_DETAIL_FN Bits operator()(Bits value) const {
    return value;
  }
};

/// `count` rows of values of type `T`. `convert(bits)` makes each into an operand, and may be called for one that is
/// left out.
template <class T, class Keys, class Values, class Width, class Convert = unchanged>
struct terms {
  using value_type = T;
  using bits = bits_of<T>;
  using keys_type = Keys;
  using weight = weight_of<Values>;
  static constexpr bool in_rows = !is_same<Width, one_column>;

  Keys keys;
  Values values;
  size_t count;
  Width width;
  Convert convert;

  ATOMSMITH_DETAIL_FN spot at(size_t position, size_t column = 0) const {
    return {position * width + column, position, column};
  }

  /// `Count` columns of a row, before they are weighed.
  template <int Count, bool Once = true>
  ATOMSMITH_DETAIL_FN array<bits, Count> load_unweighted(spot first) const {
    if constexpr (!is_gathered<Values>) return scatter::load_items<T, bits, Count, Once>(values, first.item);
    else return scatter::load_gathered<T, bits, Count>(values, first.position, width, first.column);
  }

  /// `Count` columns of a row, or without rows, so many terms.
  template <int Count, bool Once = true>
  ATOMSMITH_DETAIL_FN array<bits, Count> load(spot first) const {
    array<bits, Count> loaded;
    if constexpr (is_gathered<Values> && !in_rows && Count > 1) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) loaded[k] = load<1>(at(first.position + static_cast<size_t>(k)))[0];
    } else {
      weight factor{};
      factor.load(values, first.position);
      loaded = load_unweighted<Count, Once>(first);
      ATOMSMITH_DETAIL_UNROLLED
      for (bits& each : loaded.items) each = factor.template applied_to<T>(each);
    }
    return loaded;
  }

  template <class Key>
  ATOMSMITH_DETAIL_FN auto operand([[maybe_unused]] bits value, [[maybe_unused]] const Key& key) const {
    if constexpr (Keys::brings_operand) return keys.operand(key);
    else return convert(value);
  }

  /// A plan is made without the sources of a gather, so those are checked, and reported, here.
  ATOMSMITH_DETAIL_FN bool admits([[maybe_unused]] size_t position) const {
    if constexpr (Keys::is_grouped && is_gathered<Values>) {
      if (ATOMSMITH_DETAIL_LIKELY(scatter::has_source(values, position))) return true;
      scatter::report_bad_index(keys.alarm);
      return false;
    } else {
      return true;
    }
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
