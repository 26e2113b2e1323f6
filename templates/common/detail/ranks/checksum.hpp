// An output that is not sharded is one array, of which each rank has a copy. If the copies differed, the result would
// depend on which rank owns a row. So the ranks compare a checksum.
#pragma once

#include <vector>

#include "../array/executor.hpp"

namespace atomsmith::detail::scatter {

constexpr bits64 hashed(bits64 hash, bits64 word) { return ((hash ^ hash >> 29) + word) * 0x9E37'79B9'7F4A'7C15U; }

/// Fletcher's two sums over each stretch of cells, without their padding.
template <class T, class File = this_file>
struct summing_stretches {
  using units = in_units<T>;

  const T* cells;
  size_t count, length;
  typename units::row mask;
  bits64* sums;

  ATOMSMITH_DETAIL_FN void operator()(size_t stretch, size_t) const {
    bits64 sum = 0, sum_of_sums = 0;
    for (size_t cell = stretch * length, end = least(cell + length, count); cell < end; ++cell) {
      for (int k = 0; k < units::count; ++k) {
        const bits64 unit = detail::read(units::at(cells + cell, k)) & mask[k];
        // Two changed signs would otherwise cancel.
        sum += unit + (unit >> 32);
        sum_of_sums += sum;
      }
    }
    sums[2 * stretch] = sum;
    sums[2 * stretch + 1] = sum_of_sums;
  }
};

template <class Steps, class T>
bits64 checksum_of(Steps& on, const T* cells, size_t count) {
  constexpr size_t most_stretches = Steps::is_gpu ? 16'384 : 256;
  const size_t length = most<size_t>(divided_up(count, most_stretches), 256), stretches = divided_up(count, length);
  const typename Steps::memory_scope scope{on};
  ::std::vector<bits64> sums(2 * stretches);
  const summing_stretches<T> pass{cells, count, length, value_mask<typename in_units<T>::row, T>(),
                                  on.template take<bits64>(sums.size())};
  on.each(extent<one_column>{stretches, {}, length}, pass);
  on.copy(sums.data(), pass.sums, sums.size() * sizeof(bits64));
  bits64 hash = 0;
  for (const bits64 sum : sums) hash = scatter::hashed(hash, sum);
  return hash;
}

}  // namespace atomsmith::detail::scatter
