/// @file
/// `atomic_span`, an array view whose bounds let it use packed and vector instructions.
#pragma once

#include "atomic.hpp"
#include "detail/api/named_runs.hpp"
#include "detail/cell/run.hpp"

ATOMSMITH_DETAIL_PUSH_WARNINGS
namespace atomsmith {
namespace detail {

/// What `atomic_span::operator[]` returns. It has the members of `atomic_ref`.
template <class T, class Defaults>
class element_reference : public reference_members<element_reference<T, Defaults>, T, Defaults> {
 public:
  ATOMSMITH_DETAIL_FN explicit element_reference(element_place<bare_t<T>> place) : place_(place) {}
  element_reference(const element_reference&) = default;
  element_reference& operator=(const element_reference&) = delete;

  /// Stores with the default options.
  template <class = void>
  ATOMSMITH_DETAIL_FN bare_t<T> operator=(written_t<T> desired) const noexcept {
    this->store(desired);
    return desired;
  }

  /// The element's address.
  ATOMSMITH_DETAIL_FN T* address() const noexcept { return place_.object; }

 private:
  template <class, class, class> friend class reference_members;

  ATOMSMITH_DETAIL_FN auto place() const { return place_; }

  element_place<bare_t<T>> place_;
};

/// The `data()` of a span or a contiguous container. A Kokkos `View`, which may have strides, has no `begin`.
template <class Range>
ATOMSMITH_HOST_DEVICE auto data_of(Range&& range) -> decltype(void(range.begin()), void(range.size()), range.data());

template <class Pointer> struct pointed_at {};
template <class T> struct pointed_at<T*> : type_is<T> {};

/// A temporary will do only if its elements outlive it, as those of a span do.
template <class Range, class = void> inline constexpr bool lends_elements = false;
template <class Range> inline constexpr bool lends_elements<Range&, void> = true;
template <class Range> inline constexpr bool lends_elements<Range, void_t<typename Range::element_type>> = true;

/// The action of `atomic_span::store_op`.
template <class Op, class Call = void>
struct storing_run {
  static constexpr access kind = access::write;
  template <class Other> using with_call = storing_run<Op, Other>;

  template <class T>
  ATOMSMITH_DETAIL_FN void operator()(element_place<T> first, const T* values, size_t count) const {
    if constexpr (!has_formula<Op, type_for<Op, T>>()) {
      refuse_operation<Op, T>();
    } else {
      if constexpr (formula<Op>::is_plain) require_operation<Op, T>();
      run_update<Op, T, typename Call::template with_form<form_id::store>>::apply(first, values, count);
    }
  }
};

}  // namespace detail

/// Atomic access to the elements of an array. `Scope` and `Defaults` are as for `atomic_ref`.
///
/// A 16-bit float is updated together with its neighbour in the span, by a packed instruction. That keeps
/// the neighbour's value, but may change the payload of a NaN, so the whole span must hold such floats.
///
/// A sum in 16 bits stalls once it is 256 (bfloat16) or 2,048 (half) times its terms. Keep long sums in `float`.
template <class T, thread_scope Scope = thread_scope_system, class... Defaults>
class atomic_span : public detail::named_runs<atomic_span<T, Scope, Defaults...>, detail::bare_t<T>> {
  using defaults = detail::defaults_t<Scope, Defaults...>;

 public:
  using element_type = T;
  using value_type = detail::bare_t<T>;
  using size_type = detail::size_t;
  using reference = detail::element_reference<T, defaults>;

  /// An empty span.
  atomic_span() = default;
  /// `size` elements from `data` on.
  ATOMSMITH_DETAIL_CONSTEXPR atomic_span(T* data, size_type size) noexcept : data_(data), size_(size) {}
  /// A whole array.
  template <size_type Size>
  ATOMSMITH_DETAIL_CONSTEXPR atomic_span(T (&elements)[Size]) noexcept : data_(elements), size_(Size) {}

  /// From a span, or from a container such as `std::vector`.
  ATOMSMITH_NO_EXEC_CHECK
  template <class Range, class Pointer = decltype(detail::data_of(static_cast<Range& (*)()>(nullptr)())),
            class = detail::require_t<detail::lends_elements<Range> &&
                                      (detail::is_same<Pointer, T*> || detail::is_same<Pointer, value_type*>)>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): an `atomic_span` has no `begin`, and so is no `Range`.
  ATOMSMITH_DETAIL_FN atomic_span(Range&& range) noexcept {
    // This comes first, since nvcc drops whatever follows a call of a host function.
    detail::backend::require_callable<detail::subscripted<value_type>, const detail::bare_t<Range>>();
    data_ = range.data();
    size_ = range.size();
  }

  /// The first element's address.
  ATOMSMITH_DETAIL_CONSTEXPR T* data() const noexcept { return data_; }
  /// The number of elements.
  ATOMSMITH_DETAIL_CONSTEXPR size_type size() const noexcept { return size_; }
  /// Whether there are no elements.
  ATOMSMITH_DETAIL_CONSTEXPR bool empty() const noexcept { return size_ == 0; }

  /// `count` elements from `first` on.
  ATOMSMITH_DETAIL_CONSTEXPR atomic_span subspan(size_type first, size_type count) const noexcept {
    return {data_ + first, count};
  }

  /// An element, with the members of `atomic_ref`. The index must be below `size()`.
  ATOMSMITH_DETAIL_FN reference operator[](size_type index) const noexcept { return reference(place(index)); }

  /// Reduces `count` values into the elements from `first` on. Each element is atomic by itself.
  template <class Op, class... Options>
  ATOMSMITH_DETAIL_FN void store_op(size_type first, const value_type* values, size_type count,
                                    Options... options) const noexcept {
    static_assert(!detail::is_const<T>, "a const object can be loaded and waited on, but not modified");
    static_assert(detail::is_same<detail::operand_t<Op, T>, value_type>, "a run cannot add offsets to pointers");
    detail::with<detail::storing_run<Op>, defaults>(options...)(place<Op>(first), values, count);
  }

 private:
  template <class Reduction = void>
  ATOMSMITH_DETAIL_FN detail::element_place<value_type> place(size_type index) const {
    return {detail::place_of<Reduction>(data_ + index), index, size_};
  }

  T* data_ = nullptr;
  size_type size_ = 0;
};

template <class Range>
atomic_span(Range&& range) -> atomic_span<typename detail::pointed_at<decltype(detail::data_of(range))>::type>;

}  // namespace atomsmith
ATOMSMITH_DETAIL_POP_WARNINGS
