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
template <class T, class Keys, class Values, class Width, class Convert = unchanged, class File = this_file>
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

  /// Where a term's values are, and their weight.
  struct origin {
    size_t item;
    weight factor;
    /// False for a gather's bad index.
    bool has_source;
  };

  /// So many columns as they were loaded. Unpacking short values would wait for the load.
  template <int Count> using word = choose_t<(sizeof(bits) < 4 && sizeof(bits) * Count % 4 == 0), bits32, bits>;
  template <int Count> using packed = array<word<Count>, int{sizeof(bits) * Count / sizeof(word<Count>)}>;

  ATOMSMITH_DETAIL_FN spot at(size_t position, size_t column = 0) const {
    return {position * width + column, position, column};
  }

  /// Whether `Count` columns, or without rows so many terms, may be read as `aligned` from each multiple of that.
  template <int Count>
  ATOMSMITH_DETAIL_FN bool has_aligned_pieces() const {
    if (Count == 1) return true;
    if (in_rows && width % Count != 0) return false;
    if constexpr (is_gathered<Values>) return !in_rows || scatter::is_aligned<T, Count>(values.x);
    else return scatter::is_aligned<T, Count>(values);
  }

  ATOMSMITH_DETAIL_FN origin origin_of(size_t position) const {
    origin found{position * width, {}, true};
    if constexpr (is_gathered<Values>) {
      using item = item_of<decltype(Values::source)>;
      const bits64 row = scatter::widened(scatter::load_items<item, item, 1, again>(values.source, position)[0]);
      found = {static_cast<size_t>(row) * width, {}, row < values.rows};
      found.factor.load(values, position);
    }
    return found;
  }

  /// Where a term's values start, if they are in an array. Otherwise it is null.
  ATOMSMITH_DETAIL_FN const char* address_of(size_t position) const {
    const origin from = origin_of(position);
    const void* first = nullptr;
    if constexpr (is_pointer<Values>) first = values + from.item;
    if constexpr (is_gathered<Values>) {
      if constexpr (is_pointer<decltype(Values::x)>) first = from.has_source ? values.x + from.item : nullptr;
    }
    return static_cast<const char*>(first);
  }

  /// A bad source gives zeros.
  template <int Count, unsigned How>
  ATOMSMITH_DETAIL_FN packed<Count> fetch(const origin& from, size_t column) const {
    if constexpr (is_gathered<Values>) {
      constexpr unsigned how = Count > 1 ? How & aligned : again;
      if (!from.has_source) return {};
      return scatter::load_items<T, word<Count>, Count, how>(values.x, from.item + column);
    } else {
      return scatter::load_items<T, word<Count>, Count, How>(values, from.item + column);
    }
  }

  template <int Count>
  static ATOMSMITH_DETAIL_FN array<bits, Count> unpacked(const packed<Count>& words) {
    if constexpr (is_same<word<Count>, bits>) return words;
    else return detail::bit_cast<array<bits, Count>>(words);
  }

  /// `Count` columns of a row, or without rows, so many terms.
  template <int Count, unsigned How = once>
  ATOMSMITH_DETAIL_FN array<bits, Count> load(spot first) const {
    if constexpr (!is_gathered<Values>) {
      return scatter::load_items<T, bits, Count, How>(values, first.item);
    } else {
      array<bits, Count> loaded;
      if constexpr (!in_rows && Count > 1) {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < Count; ++k) loaded[k] = load<1>(at(first.position + static_cast<size_t>(k)))[0];
      } else {
        const origin from = origin_of(first.position);
        loaded = unpacked<Count>(fetch<Count, How>(from, first.column));
        ATOMSMITH_DETAIL_UNROLLED
        for (bits& each : loaded.items) each = from.factor.template applied_to<T>(each);
      }
      return loaded;
    }
  }

  /// Where the accumulator is wider than the values, the products are not rounded to those.
  template <class Accumulator, int Count>
  ATOMSMITH_DETAIL_FN auto operands_for(const packed<Count>& words, weight factor) const {
    using wide = typename Accumulator::operand_type;
    const array<bits, Count> loaded = unpacked<Count>(words);
    array<decltype(Accumulator::widened(convert(loaded[0]))), Count> operands;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) {
      if constexpr (is_same<Convert, unchanged>) {
        operands[k] = factor.template applied_to<wide>(Accumulator::widened(loaded[k]));
      } else {
        operands[k] = Accumulator::widened(convert(factor.template applied_to<T>(loaded[k])));
      }
    }
    return operands;
  }

  template <class Key>
  ATOMSMITH_DETAIL_FN auto operand([[maybe_unused]] bits value, [[maybe_unused]] const Key& key) const {
    if constexpr (Keys::brings_operand) return keys.operand(key);
    else return convert(value);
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
