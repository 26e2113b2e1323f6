#pragma once

#include "atomic_ref.hpp"
#include "atomic_storage.hpp"
#include "object_members.hpp"

namespace atomsmith {

/// An atomic object, as `std::atomic`. `Defaults` are as for `atomic_ref`.
///
/// It starts as `T()`. Below device scope, and where that is all zero bits, the default constructor is trivial instead,
/// so that the object can be `__shared__`. Then write `{}`, or store to it first.
template <class T, thread_scope Scope = thread_scope_system, class... Defaults>
class atomic : public detail::object_members<atomic<T, Scope, Defaults...>, T, detail::defaults_t<Scope, Defaults...>> {
  static_assert(detail::is_same<T, detail::bare_t<T>>, "write `const atomic<T>`, not `atomic<const T>`");
  static_assert(detail::is_copyable<T>, "an atomic object must be trivially copyable");

 public:
  /// True up to the size of the CPU's widest atomics. A GPU that lacks those does not build, and never takes a lock.
  static constexpr bool is_always_lock_free = detail::never_locks<T>;

  atomic() = default;
  /// Initialisation is not atomic.
  ATOMSMITH_DETAIL_CONSTEXPR atomic(T initial) noexcept : storage_(initial) {}
  atomic(const atomic&) = delete;
  atomic& operator=(const atomic&) = delete;
  atomic& operator=(const atomic&) volatile = delete;

  /// Stores with the default options.
  ATOMSMITH_DETAIL_FN constexpr T operator=(T desired) noexcept {
    this->store(desired);
    return desired;
  }

  /// Stores with the default options.
  ATOMSMITH_DETAIL_FN constexpr T operator=(T desired) volatile noexcept {
    this->store(desired);
    return desired;
  }

  /// The same as `is_always_lock_free`.
  ATOMSMITH_DETAIL_FN constexpr bool is_lock_free() const volatile noexcept { return is_always_lock_free; }

 private:
  template <class, class, class> friend class detail::object_members;

  ATOMSMITH_DETAIL_FN constexpr auto place() const volatile { return const_cast<atomic*>(this)->storage_.place(); }

  detail::storage<T, detail::descends(thread_scope_device, Scope) ? detail::full_start_of<T>() : detail::start_of<T>()>
      storage_;
};

/// Room for an `atomic_flag` or an `atomic` that is never constructed, so that it can be `__shared__` whatever the
/// object's constructor does. Store to the object, or clear it, before any other call.
template <class Object>
class storage_for {
 public:
  /// The object's address.
  ATOMSMITH_DETAIL_FN Object* operator->() noexcept { return static_cast<Object*>(static_cast<void*>(&bytes_)); }
  /// The object.
  ATOMSMITH_DETAIL_FN Object& operator*() noexcept { return *operator->(); }

 private:
  alignas(Object) detail::bytes_of<Object> bytes_;
};

}  // namespace atomsmith
