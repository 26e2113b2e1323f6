// `scatter_view`, for a user's own parallel loop: private copies on a CPU, and `reduce_op` on a GPU.
#pragma once

#include "../../row.hpp"
#include "private_copies.hpp"

namespace atomsmith {

/// Lets a parallel loop of your own reduce into `out[key]`, with one source for CPUs and GPUs.
///
///     scatter_view<op::add, double> view(on_cpu{}, out, size);   // or on_gpu{}
///     view.access().update(key, value);                          // in any threads, or in a kernel
///     view.flush();                                              // after the loop
///
/// On a CPU each thread gets a copy of the output when it first asks. Copies of the view share those, so it may be
/// passed by value. Nothing else may use `out` until the flush.
template <class Op, class T>
class scatter_view {
  using operation = detail::typed_operation<Op, T>;
  /// A CPU's copies hold `double`s in place of narrower floats, so that long sums do not stall.
  using split = detail::parts_of<Op, T>;
  static constexpr bool widens = detail::stalls_before<Op, T, double>;
  using element = detail::choose_t<widens, typename split::part, T>;
  static constexpr int elements = widens ? split::count : 1;
  using total = detail::accumulator_t<Op, element, double>;
  using copies = detail::scatter::private_copies<element, total>;
  static_assert((operation::associative || operation::is_encoded) && operation::commutative,
                "a scatter needs an operation that is associative and commutative");
  static_assert(!operation::takes_offsets, "a scatter cannot add offsets to pointers");
  static constexpr bool can_copy = widens || (operation::associative && operation::has_identity);

 public:
  using size_type = detail::size_t;

  /// One thread's way into the view, until the next flush. Keys must be below the view's size.
  class accessor {
   public:
    /// Reduces `value` into `out[key]`.
    ATOMSMITH_DETAIL_FN void update(size_type key, T value) const {
#ifdef ATOMSMITH_DETAIL_HOST
      if constexpr (can_copy) {
        const auto given =
            detail::bit_cast<detail::array<typename detail::typed_operation<Op, element>::bits, elements>>(value);
        total* const first = static_cast<total*>(cells_) + key * elements;
        for (int k = 0; k < elements; ++k) {
          detail::scatter::apply_privately<Op>(first + k, detail::scatter::converted<Op, total, element>(given[k]));
        }
      } else {
        ::atomsmith::reduce_op<Op>(static_cast<T*>(cells_) + key, value);
      }
#else
      ::atomsmith::reduce_op<Op>(static_cast<T*>(cells_) + key, value);
#endif
    }

    /// Reduces `values[k]` into `out[first + k]`, as `reduce_row` does.
    template <class Value, size_type Count>
    ATOMSMITH_DETAIL_FN void update_row(size_type first, const Value (&values)[Count]) const {
#ifdef ATOMSMITH_DETAIL_HOST
      for (size_type k = 0; k < Count; ++k) update(first + k, values[k]);
#else
      ::atomsmith::reduce_row<Op>(static_cast<T*>(cells_) + first, values);
#endif
    }

    /// The same for a `std::array`, libcu++'s or a vector such as `float3`.
    template <class Values, class = detail::require_t<(detail::row_shape<Values>::count > 0)>>
    ATOMSMITH_DETAIL_FN void update_row(size_type first, const Values& values) const {
      update_row(first, detail::as_row(values).items);
    }

   private:
    friend scatter_view;

    ATOMSMITH_DETAIL_FN explicit accessor(void* cells) : cells_(cells) {}

    /// The output, or else a copy of it.
    void* cells_;
  };

  /// Allocates a copy for each of `where.threads`, or throws `std::bad_alloc`. Further threads allocate their own.
  ATOMSMITH_DETAIL_HOST_FN scatter_view([[maybe_unused]] on_cpu where, T* out, [[maybe_unused]] size_type size)
      : out_(out) {
    if constexpr (can_copy) {
      const size_type threads = detail::scatter::thread_limit(where);
      const size_type cells = size <= ~size_type{0} / elements ? size * elements : ~size_type{0};
      copies_ = new copies{static_cast<element*>(static_cast<void*>(out)), cells, threads, {threads, cells}};
    }
  }

  /// For kernels alone.
  template <bool Stalls = detail::stalls_before<Op, T, float>>
  ATOMSMITH_DETAIL_HOST_FN scatter_view(on_gpu, T* out, size_type) : out_(out) {
    static_assert(!Stalls,
                  "on a GPU a view updates the cells themselves, and 8- and 16-bit floats would stop growing: "
                  "give it float cells, or use scatter_reduce or block_combiner");
  }

  ATOMSMITH_DETAIL_FN scatter_view(const scatter_view& other) : out_(other.out_), copies_(other.copies_) {
#ifdef ATOMSMITH_DETAIL_HOST
    if constexpr (can_copy) {
      if (copies_ != nullptr) detail::count_up(&copies_->views, 1);
    }
#endif
  }

  /// Shares the `other` view's copies.
  ATOMSMITH_DETAIL_HOST_FN scatter_view& operator=(scatter_view other) {
    copies* const before = copies_;
    out_ = other.out_;
    copies_ = other.copies_;
    other.copies_ = before;
    return *this;
  }

  /// The last view to go brings any updates that were not flushed into `out`.
  ATOMSMITH_DETAIL_FN ~scatter_view() {
#ifdef ATOMSMITH_DETAIL_HOST
    if constexpr (can_copy) {
      if (copies_ != nullptr) detail::scatter::leave<Op>(copies_);
    }
#endif
  }

  /// It takes a few nanoseconds, so keep the result for more than one update.
  ATOMSMITH_DETAIL_FN accessor access() const {
#ifdef ATOMSMITH_DETAIL_HOST
    if constexpr (can_copy) {
      // A test in each update would cost a CPU's loop a quarter of its speed, so a view that is `on_gpu` cannot serve
      // here.
      if (copies_ == nullptr) detail::backend::trap();
      return accessor(detail::scatter::own_copy<Op>(*copies_));
    } else {
      return accessor(out_);
    }
#else
    return accessor(out_);
#endif
  }

  /// Brings every update into `out`, in threads of its own. All updates must happen before it. For a GPU it does
  /// nothing.
  ATOMSMITH_DETAIL_HOST_FN void flush() const {
    if constexpr (can_copy) {
      if (copies_ != nullptr) detail::scatter::flush_all<Op>(*copies_);
    }
  }

  /// The same in your own threads: after a barrier, each calls it with its own `part` below `parts`.
  ATOMSMITH_DETAIL_HOST_FN void flush([[maybe_unused]] size_type part, [[maybe_unused]] size_type parts) const {
    if constexpr (can_copy) {
      if (copies_ != nullptr) detail::scatter::flush_part<Op>(*copies_, part, parts);
    }
  }

 private:
  T* out_;
  copies* copies_ = nullptr;
};

}  // namespace atomsmith
