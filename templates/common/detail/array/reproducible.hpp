// The recipe for a sum that does not depend on the order of its terms. One pass finds each cell's largest exponent, and
// the next adds its terms as integers of a unit that suits it.
#pragma once

#include "fixed_point.hpp"
#include "stages.hpp"

namespace atomsmith::detail::scatter {

/// The cell's old value is one more term, unless this is for a mean.
template <class T, bool WithOld = true>
struct reproducible_totals {
  using type = type_of<T>;
  using bits = typename type::bits;
  using real = typename type::value;
  using number = fixed_point<real>;
  static constexpr int length = 1, few_length = 1;

  static ATOMSMITH_DETAIL_FN bits_t<sizeof(real)> decoded(bits value) { return to_bits(type::decode(value)); }

  struct scaling {
    ATOMSMITH_DETAIL_FN unsigned operator()(bits value, size_t) const { return number::scale_of(decoded(value)); }
  };

  struct fixing {
    number fixed;
    const unsigned* scales;
    int word;

    ATOMSMITH_DETAIL_FN bits64 operator()(bits value, size_t cell) const {
      return fixed.part_of(decoded(value), scales[cell], word);
    }
  };

  number fixed;
  unsigned* scales = nullptr;
  array<bits64*, number::words> sums{};

  template <class Executor>
  void reserve(Executor& on, size_t rows, size_t columns) {
    scales = on.template take<unsigned>(rows * columns + 1);
    for (bits64*& words : sums.items) words = on.template take<bits64>(rows * columns);
  }

  ATOMSMITH_DETAIL_FN void start(size_t, size_t cell, const T* out) const {
    scales[cell] = WithOld ? scaling{}(detail::bit_cast<bits>(*out), cell) : number::negative_zero;
    for (bits64* const words : sums.items) words[cell] = 0;
  }

  template <class Executor, class Terms>
  void gather(Executor& on, size_t rows, const Terms& terms) const {
    on.template accumulate<known::max>(scales, rows, terms.converted(scaling{}));
    for (int word = 0; word < number::words; ++word) {
      on.template accumulate<known::add>(sums[word], rows, terms.converted(fixing{fixed, scales, word}));
    }
  }

  template <int>
  ATOMSMITH_DETAIL_FN void finish(size_t, size_t cell, T* out) const {
    add_into(out, sum_of(cell), scales[cell]);
  }

  template <int, class List>
  ATOMSMITH_DETAIL_FN void few(T* out, const List& list) const {
    unsigned scale = scaling{}(detail::bit_cast<bits>(*out), 0);
    const words_of_cell sum = sum_of(list, scale);
    add_into(out, sum, scale);
  }

  template <class List>
  ATOMSMITH_DETAIL_FN bits mean(const List& list) const {
    unsigned scale = number::negative_zero;
    const words_of_cell sum = sum_of(list, scale);
    return encoded(sum, scale, list.count);
  }

  ATOMSMITH_DETAIL_FN bits mean(size_t cell, bits64 count) const { return encoded(sum_of(cell), scales[cell], count); }

 private:
  using words_of_cell = array<bits64, number::words>;

  ATOMSMITH_DETAIL_FN words_of_cell sum_of(size_t cell) const {
    words_of_cell sum;
    for (int word = 0; word < number::words; ++word) sum[word] = sums[word][cell];
    return sum;
  }

  /// It first raises the `scale` to that of the largest term.
  template <class List>
  ATOMSMITH_DETAIL_FN words_of_cell sum_of(const List& list, unsigned& scale) const {
    list.each([&](array<bits, 1> value) ATOMSMITH_DETAIL_INLINED {
      const unsigned own = scaling{}(value[0], 0);
      if (own > scale) scale = own;
    });
    words_of_cell sum{};
    list.each([&](array<bits, 1> value) ATOMSMITH_DETAIL_INLINED { sum = plus(sum, value[0], scale); });
    return sum;
  }

  ATOMSMITH_DETAIL_FN words_of_cell plus(words_of_cell sum, bits value, unsigned scale) const {
    for (int word = 0; word < number::words; ++word) sum[word] += fixed.part_of(decoded(value), scale, word);
    return sum;
  }

  ATOMSMITH_DETAIL_FN bits encoded(words_of_cell sum, unsigned scale, bits64 count) const {
    const real result = from_bits<real>(fixed.quotient(sum, scale, count));
    return is_nan(result) ? the_nan<type>() : type::encode(result);
  }

  ATOMSMITH_DETAIL_FN void add_into(T* out, words_of_cell sum, unsigned scale) const {
    detail::write(out, detail::bit_cast<T>(encoded(plus(sum, detail::bit_cast<bits>(*out), scale), scale, 1)));
  }
};

}  // namespace atomsmith::detail::scatter
