// The accumulator of `policy::reproducible`: a cell gets the correctly rounded sum of its old value and its terms.
#pragma once

#include "window_totals.hpp"

namespace atomsmith::detail::scatter {

/// A mean leaves the old value out.
template <class T, bool IsMean, class File = this_file>
struct exact_sums {
  using type = type_of<T>;
  using bits = typename type::bits;
  using real = typename type::value;
  using total = running_sum<real>;
  using operand_type = T;
  static constexpr int length = 2;
  static constexpr size_t dense_bytes = 8 * (window<T>::halves * window<T>::words + 1);
  static constexpr size_t aside_bytes = sizeof(exact_total<real>);
  static constexpr bool is_short = false, is_mean = IsMean;
  static_assert(never<T> || (is_supported_v<known::add, bits64> && is_supported_v<known::max, bits64>),
                "a reproducible sum needs the operations add and max in the spec");
  static_assert(tuning::most_tile_entries <= total::most_terms_in_a_row);

  T* out;

  static ATOMSMITH_DETAIL_FN void assign(total& sum, void* memory) {
    sum.aside = static_cast<exact_total<real>*>(memory);
  }
  static ATOMSMITH_DETAIL_FN bits widened(bits value) { return value; }
  static ATOMSMITH_DETAIL_FN void start(total& sum, bits value) {
    sum.clear();
    add(sum, value);
  }
  static ATOMSMITH_DETAIL_FN void add(total& sum, bits value) { sum.add(window<T>::decoded(value)); }
  static ATOMSMITH_DETAIL_FN void merge(total& sum, const total& other) { sum.merge(other); }

  ATOMSMITH_DETAIL_FN bool starts_at_negative_zero(size_t cell) const {
    return IsMean || window<T>::decoded(detail::bit_cast<bits>(out[cell])) == format<real>::sign;
  }

  template <int Count>
  ATOMSMITH_DETAIL_FN void settle(size_t first, const array<total, Count>& sums, size_t count) const {
    using parts = float_parts<real>;
    array<bits, Count> cells{};
    if constexpr (!IsMean) cells = scatter::load_items<T, bits, Count, again>(out, first);
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) {
      total sum = sums[k];
      if constexpr (!IsMean) {
        // A NaN keeps its bits, as it does if it gets no terms.
        if (is_nan(type::decode(cells[k]))) continue;
        const auto old = window<T>::decoded(cells[k]);
        sum.kinds |= parts::kinds_of(old);
        if (parts::is_finite(old)) sum.merge(parts::taken_apart(old).with_sign(), parts::taken_apart(old).position);
      }
      const real result = from_bits<real>(sum.template rounded<(sizeof(T) < sizeof(real))>(IsMean ? count : 1));
      detail::write(out + first + k, detail::bit_cast<T>(is_nan(result) ? the_nan<type>() : type::encode(result)));
    }
  }

  static const char* refusal_of(bits64 count) {
    return count > exact_total<real>::most_terms ? "a reproducible sum takes fewer than 2^35 rows" : nullptr;
  }

  template <class Width> using totals = window_totals<T, exact_sums, Width>;
};

template <class Accumulator> inline constexpr bool is_exact = false;
template <class T, bool IsMean, class File> inline constexpr bool is_exact<exact_sums<T, IsMean, File>> = true;

}  // namespace atomsmith::detail::scatter
