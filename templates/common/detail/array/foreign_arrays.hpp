// Other libraries' arrays as the arguments of a scatter: a Kokkos `View`, an `mdspan` and Thrust's `device_ptr`. They
// are known by their members, so none of their headers is included.
#pragma once

#include <type_traits>

#include "executor.hpp"

namespace atomsmith::detail::scatter {

template <class Array, class = void> inline constexpr int rank_of_view = -1;
template <class Array>
inline constexpr int rank_of_view<
    Array, void_t<decltype(::std::declval<const Array&>().data()), decltype(::std::declval<const Array&>().stride(0)),
                  decltype(static_cast<int>(Array::rank))>> = Array::rank;

/// One with an accessor or a layout of its own must be read through its `operator[]`.
template <class Array, class = void> inline constexpr int rank_of_mdspan = -1;
template <class Array>
inline constexpr int
    rank_of_mdspan<Array, require_t<Array::is_always_strided() && is_pointer<typename Array::data_handle_type> &&
                                    is_same<typename Array::reference, typename Array::element_type&>>> =
        int{Array::rank()};

template <class Array, class = void> inline constexpr bool wraps_pointer = false;
template <class Array>
inline constexpr bool
    wraps_pointer<Array, require_t<is_same<typename Array::raw_pointer, decltype(::std::declval<Array>().get())>>> =
        is_pointer<typename Array::raw_pointer>;

/// An argument that should have so many rows of so many items: as a pointer, as `strided` items, or as it is.
template <bool HasRows, class Array>
auto native([[maybe_unused]] executor& on, const Array& array, [[maybe_unused]] bits64 rows,
            [[maybe_unused]] bits64 width) {
  constexpr int rank = most(rank_of_view<Array>, rank_of_mdspan<Array>);
  if constexpr (is_gathered<Array>) {
    return gathered(scatter::native<HasRows>(on, array.x, array.rows, width), array.rows,
                    scatter::native<false>(on, array.source, rows, 1),
                    scatter::native<false>(on, array.weights, rows, 1));
  } else if constexpr (wraps_pointer<Array>) {
    return array.get();
  } else if constexpr (rank < 0) {
    return array;
  } else {
    static_assert(rank == 1 || (rank == 2 && HasRows),
                  "a View or an mdspan has one dimension, or two if it holds rows and the call has a row_width");
    const auto data = [&] {
      if constexpr (rank_of_view<Array> >= 0) return array.data();
      else if constexpr (rank == 1) return array.data_handle() + (array.empty() ? 0 : array.mapping()(0));
      else return array.data_handle() + (array.empty() ? 0 : array.mapping()(0, 0));
    }();
    const auto length = static_cast<bits64>(array.extent(0));
    const auto step = static_cast<ptrdiff_t>(array.stride(0));
    if constexpr (rank == 1) {
      on.refuse(width != 0 && length / width < rows, "a View or an mdspan is shorter than the call says");
      return strided(data, static_cast<size_t>(width), step * static_cast<ptrdiff_t>(width), step);
    } else {
      on.refuse(length < rows, "a View or an mdspan is shorter than the call says");
      on.refuse(static_cast<bits64>(array.extent(1)) != width, "the rows of a View or an mdspan differ from row_width");
      return strided(data, static_cast<size_t>(width), step, static_cast<ptrdiff_t>(array.stride(1)));
    }
  }
}

template <class T> T* first_of(T* items) { return items; }
template <class T> T* first_of(const strided<T>& items) { return items.first; }

template <class T, class File = this_file>
struct copying_rows {
  strided<T> cells;
  T* plain;
  bool goes_back;

  ATOMSMITH_DETAIL_FN void operator()(size_t row, size_t column) const {
    T *const there = cells.at(row, column), *const here = plain + row * cells.width + column;
    detail::write(goes_back ? there : here, detail::read(goes_back ? here : there));
  }
};

/// Calls `work(cells)` with an output whose rows lie one after another. One with other strides goes by way of a copy.
template <class Executor, class T, class Work>
void with_plain_output(Executor&, T* out, size_t, Work work) {
  work(out);
}

template <class Executor, class T, class Work>
void with_plain_output(Executor& on, const strided<T>& out, size_t rows, Work work) {
  T* const cells = out.is_plain ? out.first : on.template take<T>(rows * out.width);
  const extent<size_t> copied{out.is_plain ? 0 : rows, out.width};
  on.each(copied, copying_rows<T>{out, cells, false});
  work(cells);
  on.each(copied, copying_rows<T>{out, cells, true});
}

}  // namespace atomsmith::detail::scatter
