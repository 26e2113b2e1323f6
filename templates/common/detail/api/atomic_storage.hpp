// How an `atomic<T>` holds its value, and what it holds at first.
#pragma once

#include "../sync/locks.hpp"
#include "constant_evaluation.hpp"

namespace atomsmith::detail {

/// `T()`. In C++17, braces make a constant of an aggregate that initialises only some of its members.
ATOMSMITH_NO_EXEC_CHECK
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR T value_initialised() {
  if constexpr (__is_aggregate(T)) return T{};
  else return T();
}

template <class T, class = void> inline constexpr bool has_two_parts = false;
template <class T>
inline constexpr bool has_two_parts<T, require_t<sizeof(T) == sizeof(T().real()) + sizeof(T().imag())>> = true;

/// It is a constant only if the answer is known. A pointer and a `std::complex` cannot be turned into bytes.
struct zero_test {
  bool all_zero = true;

  ATOMSMITH_NO_EXEC_CHECK
  template <class T>
  ATOMSMITH_DETAIL_CONSTEXPR void operator()(const T& part) {
    if constexpr (is_c_array<T>) {
      for (const auto& element : part) (*this)(element);
    } else if constexpr (is_pointer<T>) {
      all_zero = all_zero && part == nullptr;
    } else if constexpr (has_two_parts<T>) {
      (*this)(part.real()), (*this)(part.imag());
#ifdef ATOMSMITH_DETAIL_DUMP_STRUCT
    } else if constexpr (has_visible_members<T> && !shows_padding<T>) {
      detail::for_each_member(part, *this);
#endif
    } else {
      const bytes_of<T> bytes = constant::value_bytes(part);
      for (const bits8 byte : bytes.items) all_zero = all_zero && byte == 0;
    }
  }

  template <class T> ATOMSMITH_DETAIL_CONSTEXPR void bit_field(T value) { (*this)(value); }

  template <class T>
  static ATOMSMITH_DETAIL_CONSTEXPR bool passes() {
    zero_test test;
    test(value_initialised<T>());
    return test.all_zero;
  }
};

/// A compiler keeps its first answer, so a question that is asked again `Later` must look new.
template <class T, bool Later = false, class = void, bool = __is_aggregate(T)> inline constexpr bool starts_constant =
    false;
template <class T, bool Later> inline constexpr bool starts_constant<T, Later, require_t<(void(T{}), true)>, true> =
    true;
template <class T, bool Later> inline constexpr bool starts_constant<T, Later, require_t<(void(T()), true)>, false> =
    true;
template <class T, class = void> inline constexpr bool starts_as_zeros = false;
template <class T> inline constexpr bool starts_as_zeros<T, require_t<zero_test::passes<T>()>> = true;

// A class cannot be constructed until the class around it is complete, if it has member initialisers. An overload that
// takes it is a candidate all the same, and so makes this call ambiguous.
template <class T>
struct rival_overloads {
  struct other {};
  static ATOMSMITH_HOST_DEVICE void take(T);
  static ATOMSMITH_HOST_DEVICE void take(other);
};
template <class T, class = void> inline constexpr bool declares_default = true;
template <class T> inline constexpr bool declares_default<T, decltype(rival_overloads<T>::take({}))> = false;

/// Of a class that cannot be constructed, whether that may change. An aggregate that takes braces has a `const` member.
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR bool may_be_unfinished() {
  if constexpr (__is_aggregate(T)) return !starts_constant<T>;
  else return declares_default<T>;
}

/// What the default constructor does.
enum class start {
  /// Nothing, or what `T`'s own does if that is no constant. An empty one still allows `__shared__`.
  as_member,
  /// It clears the bytes, and then runs `T`'s own, which may leave members as they are.
  cleared_first,
  /// It stores `T()`.
  initialised,
  /// Nothing, although `T` has no trivial constructor. The value is kept as bytes for that.
  as_bytes,
  /// The same, but it clears the bytes.
  as_zeros,
};

template <class T>
ATOMSMITH_DETAIL_CONSTEXPR start start_of() {
  // The order matters: of such an unfinished class, clang tells the truth only in its first answer.
  if constexpr (!__is_trivially_copyable(T)) {
    return start::as_bytes;
  } else if constexpr (!__is_constructible(T)) {
    return may_be_unfinished<T>() ? start::initialised : start::as_bytes;
  } else if constexpr (__is_trivially_constructible(T)) {
    return start::as_member;
  } else if constexpr (!starts_constant<T>) {
    return ATOMSMITH_DETAIL_FORGETS_ZEROS ? start::cleared_first : start::as_member;
  } else {
    return starts_as_zeros<T> ? start::as_bytes : start::initialised;
  }
}

/// The same for an object that cannot be `__shared__`, and so always holds `T()`.
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR start full_start_of() {
  constexpr start least = start_of<T>();
  if constexpr (least == start::as_bytes) {
    return start::as_zeros;
  }
  // A constructor that `T` provides is all that `T()` runs. CUDA allows an empty one in a `__device__` object.
  else if constexpr (least == start::as_member) {
    return __is_trivially_constructible(T) || __is_aggregate(T) ? start::initialised : least;
  } else {
    return least;
  }
}

/// As a constant, `T()` serves device code even if the constructor is for the host alone.
ATOMSMITH_NO_EXEC_CHECK
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR T first_value() {
  if constexpr (starts_constant<T, true>) {
    constexpr T first = value_initialised<T>();
    return first;
  } else if constexpr (__is_constructible(T)) {
    return T();
  } else {
    return __builtin_bit_cast(T, bytes_of<T>{});
  }
}

struct in_place {};

template <class T, start>
struct holder {
  T value;

  holder() = default;
  ATOMSMITH_DETAIL_CONSTEXPR explicit holder(const T& initial) : value(initial) {}
#if ATOMSMITH_DETAIL_FORGETS_ZEROS
  explicit holder(in_place) {}
#endif

  template <class Place>
  ATOMSMITH_DETAIL_FN constexpr Place fill(Place place) {
    place.object = detail::address_of(value);
    return place;
  }
};

template <class T>
struct holder<T, start::initialised> : holder<T, start::as_member> {
  ATOMSMITH_DETAIL_CONSTEXPR holder() noexcept : holder(first_value<T>()) {}
  ATOMSMITH_DETAIL_CONSTEXPR explicit holder(const T& initial) : holder<T, start::as_member>(initial) {}
};

#if ATOMSMITH_DETAIL_FORGETS_ZEROS
template <class T>
struct holder<T, start::cleared_first> : holder<T, start::as_member> {
  holder() : holder<T, start::as_member>(cleared(this)) {}
  ATOMSMITH_DETAIL_CONSTEXPR explicit holder(const T& initial) : holder<T, start::as_member>(initial) {}

 private:
  /// The fence keeps the compiler from dropping the zeros as dead.
  static in_place cleared(void* bytes) {
    const bytes_of<T> zeros{};
    ATOMSMITH_DETAIL_MEMCPY(bytes, &zeros, sizeof(T));
    backend::compiler_fence();
    return {};
  }
};
#endif

template <class T>
struct holder<T, start::as_bytes> {
  alignas(T) bytes_of<T> value;

  holder() = default;
  ATOMSMITH_DETAIL_CONSTEXPR explicit holder(in_place) : value{} {}
  ATOMSMITH_DETAIL_BYTEWISE ATOMSMITH_DETAIL_CONSTEXPR explicit holder(const T& initial) : value(copy_of(initial)) {}

  /// A constant, unless `T` has pointers.
  static ATOMSMITH_DETAIL_BYTEWISE ATOMSMITH_DETAIL_CONSTEXPR bytes_of<T> copy_of(const T& initial) {
    if constexpr (__is_trivially_copyable(T)) {
      return __builtin_is_constant_evaluated() ? constant::value_bytes(initial)
                                               : __builtin_bit_cast(bytes_of<T>, initial);
    } else {
      return detail::bit_cast<bytes_of<T>>(initial);
    }
  }

  template <class Place>
  ATOMSMITH_DETAIL_FN constexpr constant::in_bytes<Place> fill(Place place) {
    if (!__builtin_is_constant_evaluated()) place.object = static_cast<T*>(static_cast<void*>(&value));
    return {place, &value};
  }
};

template <class T>
struct holder<T, start::as_zeros> : holder<T, start::as_bytes> {
  ATOMSMITH_DETAIL_CONSTEXPR holder() noexcept : holder<T, start::as_bytes>(in_place{}) {}
  ATOMSMITH_DETAIL_CONSTEXPR explicit holder(const T& initial) : holder<T, start::as_bytes>(initial) {}
};

/// Up to 16 bytes, the object is widened and aligned to a cell. It is `mutable` where a load may be a write, which
/// read-only memory would not survive. Elsewhere it is not, since a constant expression could then not read it.
template <class T, start Start, bool Locked = (sizeof(T) > 16), bool LoadMayWrite = (sizeof(T) > widest_true_load)>
struct storage;

template <class T, start Start>
struct alignas(sizeof(bits_t<sizeof(T)>)) storage<T, Start, false, false> {
  holder<T, Start> held;

  storage() = default;
  ATOMSMITH_DETAIL_CONSTEXPR explicit storage(const T& initial) : held(initial) {}

  ATOMSMITH_DETAIL_FN constexpr auto place() { return held.fill(direct_place<T, sizeof(bits_t<sizeof(T)>)>{}); }
};

template <class T, start Start>
struct alignas(sizeof(bits_t<sizeof(T)>)) storage<T, Start, false, true> {
  mutable holder<T, Start> held;

  storage() = default;
  ATOMSMITH_DETAIL_CONSTEXPR explicit storage(const T& initial) : held(initial) {}

  ATOMSMITH_DETAIL_FN constexpr auto place() { return held.fill(direct_place<T, sizeof(bits_t<sizeof(T)>)>{}); }
};

/// It starts as zero if the value starts as anything, so that the whole is a constant.
template <bool IsCleared> struct lock_of {
  bits32 word;
};
template <> struct lock_of<true> {
  bits32 word = 0;
};

template <class T, start Start>
struct storage<T, Start, true, true> {
  mutable holder<T, Start> held;
  mutable lock_of<Start == start::initialised || Start == start::as_zeros> lock;

  storage() = default;
  ATOMSMITH_DETAIL_CONSTEXPR explicit storage(const T& initial) : held(initial), lock{} {}

  ATOMSMITH_DETAIL_FN constexpr auto place() { return held.fill(locked_place<T>{nullptr, &lock.word}); }
};

}  // namespace atomsmith::detail
