// The forms in which a caller can give a row of values.
#pragma once

#include "../base/bits.hpp"
#include "../plan/small_vectors.hpp"

namespace atomsmith {

/// An option of `reduce_row` and of scatter.hpp: each row has so many cells, and as many values.
struct row_width {
  /// The `count` of cells in a row.
  template <class Count, class = detail::require_t<detail::is_integer<Count>>>
  ATOMSMITH_DETAIL_CONSTEXPR explicit row_width(Count count) noexcept : cells(static_cast<detail::bits64>(count)) {}

  detail::bits64 cells;
};

namespace detail {

/// The values of a vector such as `float3`. `count` is zero for a type that is no row.
template <class Values, class = void>
struct row_shape {
  using element = typename member_x<Values>::type;
  static constexpr int count = count_components<Values>();
};

/// Those of `std::array` and its likes. A span has the same parameters, but is no aggregate.
template <template <class, size_t> class Array, class Element, size_t Count>
struct row_shape<Array<Element, Count>, require_t<__is_aggregate(Array<Element, Count>) &&
                                                  sizeof(Array<Element, Count>) == Count * sizeof(Element)>> {
  using element = bare_t<Element>;
  static constexpr int count = int{Count};
};

/// Device code cannot call the `operator[]` of `std::array`.
template <class Values, class Shape = row_shape<Values>>
ATOMSMITH_DETAIL_FN array<typename Shape::element, Shape::count> as_row(const Values& values) {
  return detail::bit_cast<array<typename Shape::element, Shape::count>>(values);
}

}  // namespace detail
}  // namespace atomsmith
