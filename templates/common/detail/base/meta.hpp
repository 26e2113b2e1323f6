// The few type traits that the library needs. <type_traits> is slow to parse and absent under NVRTC.
#pragma once

#include "compiler.hpp"

namespace atomsmith::detail {

using size_t = decltype(sizeof 0);
using ptrdiff_t = decltype(static_cast<char*>(nullptr) - static_cast<char*>(nullptr));

template <class T> struct type_is {
  using type = T;
};

template <class...> using void_t = void;
template <class...> inline constexpr bool never = false;

/// An object for `decltype` and `sizeof`. GCC would warn of a member's call through a null pointer even there.
template <class T> ATOMSMITH_HOST_DEVICE T& some();

template <class A, class B> inline constexpr bool is_same = false;
template <class T> inline constexpr bool is_same<T, T> = true;

template <class T> inline constexpr bool is_const = false;
template <class T> inline constexpr bool is_const<const T> = true;

template <class T> inline constexpr bool is_volatile = false;
template <class T> inline constexpr bool is_volatile<volatile T> = true;

template <class T> inline constexpr bool is_c_array = false;
template <class T, size_t Length> inline constexpr bool is_c_array<T[Length]> = true;

template <class T> inline constexpr bool is_pointer = false;
template <class T> inline constexpr bool is_pointer<T*> = true;

template <bool Condition, class Yes, class No> struct choose : type_is<Yes> {};
template <class Yes, class No> struct choose<false, Yes, No> : type_is<No> {};
template <bool Condition, class Yes, class No> using choose_t = typename choose<Condition, Yes, No>::type;

template <bool Condition> struct require {};
template <> struct require<true> : type_is<void> {};
template <bool Condition> using require_t = typename require<Condition>::type;

template <class T> struct bare : type_is<T> {};
template <class T> struct bare<const T> : type_is<T> {};
template <class T> struct bare<volatile T> : type_is<T> {};
template <class T> struct bare<const volatile T> : type_is<T> {};
template <class T> struct bare<T&> : bare<T> {};
/// `T` without reference, `const` or `volatile`. As a parameter's type it does not deduce `T`.
template <class T> using bare_t = typename bare<T>::type;

template <class T> inline constexpr bool is_integer = false;
template <> inline constexpr bool is_integer<char> = true;
template <> inline constexpr bool is_integer<signed char> = true;
template <> inline constexpr bool is_integer<unsigned char> = true;
template <> inline constexpr bool is_integer<short> = true;
template <> inline constexpr bool is_integer<unsigned short> = true;
template <> inline constexpr bool is_integer<int> = true;
template <> inline constexpr bool is_integer<unsigned> = true;
template <> inline constexpr bool is_integer<long> = true;
template <> inline constexpr bool is_integer<unsigned long> = true;
template <> inline constexpr bool is_integer<long long> = true;
template <> inline constexpr bool is_integer<unsigned long long> = true;
template <> inline constexpr bool is_integer<wchar_t> = true;
template <> inline constexpr bool is_integer<char16_t> = true;
template <> inline constexpr bool is_integer<char32_t> = true;
#ifdef __cpp_char8_t
template <> inline constexpr bool is_integer<char8_t> = true;
#endif
#ifdef ATOMSMITH_DETAIL_INT128
__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;
template <> inline constexpr bool is_integer<int128> = true;
template <> inline constexpr bool is_integer<uint128> = true;
#endif

template <class T> inline constexpr bool is_signed = !(T(0) < T(-1));
template <class T> inline constexpr bool is_float = is_same<T, float> || is_same<T, double>;
template <class T> inline constexpr bool is_long_double = is_same<T, long double>;

/// Stands for the argument of an object that is used through `operator[]`, whose result becomes an `Item`.
template <class Item> struct subscripted {};

/// For a back end's `require_callable`: the calls `function(old, operand)` and `function.identity()`.
template <class T> struct operands_of {
  T old, operand;
};
struct no_operands {};

/// `&object`, even if the type overloads `&`.
template <class T>
ATOMSMITH_DETAIL_FN constexpr T* address_of(T& object) {
  return ATOMSMITH_DETAIL_TRUE_ADDRESS(T, object);
}

}  // namespace atomsmith::detail
