#pragma once

#include "../plan/lock_free.hpp"
#include "../sync/locks.hpp"
#include "reference_members.hpp"

namespace atomsmith {
namespace detail {

template <thread_scope Scope, class... Options>
struct class_defaults {
  static_assert(count_of<family::scope, Options...> == 0, "the scope is the second template argument");
  static_assert(count_of<family::order, Options...> + count_of<family::space, Options...> +
                        count_of<family::policy, Options...> + count_of<family::form, Options...> ==
                    sizeof...(Options),
                "default options are the types of order, space and policy tags, and of a form");
  static_assert(count_of<family::form, Options...> <= 1, "more than one form was given");

  using type = typename amended<default_call<Scope>, Options...>::type;
};

/// The default options of a class. An order is cut down to what each access can have.
template <thread_scope Scope, class... Options>
using defaults_t = typename class_defaults<Scope, bare_t<Options>...>::type;

template <class T>
using reference_place =
    choose_t<!is_cell_size<sizeof(T)>, locked_place<T>, choose_t<sizeof(T) == 16, wide_place<T>, direct_place<T>>>;

template <class From, class To>
inline constexpr bool keeps_qualifiers = (is_const<To> || !is_const<From>) && (is_volatile<To> || !is_volatile<From>);

/// Whether a `From*` converts to a `To*` by gaining qualifiers alone. Each level above one that gains must be `const`.
/// It is spelled out, since nvcc allows more than that.
template <class From, class To, bool MayGain = true, class BareFrom = bare_t<From>, class BareTo = bare_t<To>>
inline constexpr bool only_gains_qualifiers =
    is_same<From, To> || (MayGain && is_same<BareFrom, BareTo> && keeps_qualifiers<From, To>);
template <class From, class To, bool MayGain, class A, class B>
inline constexpr bool only_gains_qualifiers<From, To, MayGain, A*, B*> =
    is_same<From, To> || (MayGain && keeps_qualifiers<From, To> && only_gains_qualifiers<A, B, is_const<To>>);
template <class From, class To, bool MayGain, class A, class B, class Class>
inline constexpr bool only_gains_qualifiers<From, To, MayGain, A Class::*, B Class::*> =
    is_same<From, To> || (MayGain && keeps_qualifiers<From, To> && only_gains_qualifiers<A, B, is_const<To>>);

}  // namespace detail

/// Atomic access to an object that lives elsewhere, as `std::atomic_ref`. `T` may be `const` or `volatile`.
/// `Defaults` are the types of order, space and policy tags, which a call's own tags override. With
/// `form::reduce_t` or `form::store_t` among them, `+=` and its likes call that form and give no value.
template <class T, thread_scope Scope = thread_scope_system, class... Defaults>
class atomic_ref
    : public detail::reference_members<atomic_ref<T, Scope, Defaults...>, T, detail::defaults_t<Scope, Defaults...>> {
  using value = detail::bare_t<T>;
  static_assert(detail::is_copyable<value>, "an atomic object must be trivially copyable");
  static constexpr bool can_take_table = !detail::is_cell_size<sizeof(T)> || sizeof(T) > 8;

 public:
  /// What the object's address must be a multiple of, unless the reference takes a lock.
  static constexpr detail::size_t required_alignment = detail::is_cell_size<sizeof(T)> ? sizeof(T) : alignof(T);
  /// False for 16 bytes, where it depends on the target and on the constructor, and for a size that the CPU lacks.
  static constexpr bool is_always_lock_free = !can_take_table && detail::never_locks<T>;

  /// A lock-free reference. It does not build for a target that the object is too wide for.
  // As a template, it stays out of an explicit instantiation for such an object.
  template <class = void>
  ATOMSMITH_DETAIL_FN constexpr explicit atomic_ref(T& object) noexcept : place_{} {
    place_.object = detail::place_of(detail::address_of(object)).object;
    if constexpr (sizeof(T) == 16) {
      using detail::backend, detail::bits128;
      if (__builtin_is_constant_evaluated()) return;
      if constexpr (!detail::is_available<backend, bits128>) {
        backend::refuse_too_wide();
      } else if constexpr (detail::is_const<T> &&
                           !detail::has_instruction<backend, op::load, bits128, detail::default_call<>>) {
        backend::refuse_const_load();
      }
    }
  }

  /// A reference that takes a lock from `table` on every target, unless the object has 1, 2, 4 or 8 bytes.
  ATOMSMITH_DETAIL_FN atomic_ref(T& object, [[maybe_unused]] lock_table_ref table) noexcept : place_{} {
    place_.object = const_cast<value*>(detail::address_of(object));
    if constexpr (can_take_table) place_.lock = table.lock_for(place_.object);
  }

  /// Adds `const` or `volatile`, also to what a pointer points to.
  template <class Other, class = detail::require_t<detail::only_gains_qualifiers<Other, T>>>
  ATOMSMITH_DETAIL_FN constexpr atomic_ref(const atomic_ref<Other, Scope, Defaults...>& other) noexcept : place_{} {
    place_.object = const_cast<value*>(other.place_.object);
    if constexpr (can_take_table) place_.lock = other.place_.lock;
  }

  explicit atomic_ref(T&&) = delete;
  atomic_ref(const atomic_ref&) = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  /// Stores with the default options.
  template <class = void>
  ATOMSMITH_DETAIL_FN constexpr value operator=(detail::written_t<T> desired) const noexcept {
    this->store(desired);
    return desired;
  }

  /// The object's address.
  ATOMSMITH_DETAIL_FN constexpr T* address() const noexcept { return place_.object; }

  /// False if this reference takes a lock.
  ATOMSMITH_DETAIL_FN constexpr bool is_lock_free() const noexcept {
    if constexpr (can_take_table) return place_.lock == nullptr;
    else return is_always_lock_free;
  }

 private:
  template <class, class, class> friend class detail::reference_members;
  template <class, thread_scope, class...> friend class atomic_ref;

  ATOMSMITH_DETAIL_FN constexpr auto place() const { return place_; }

  detail::reference_place<value> place_;
};

}  // namespace atomsmith
