// `float3`, `int2` and their likes. They are known by their shape, since CUDA and HIP declare them in different ways.
#pragma once

#include "known_names.hpp"

namespace atomsmith::detail {

/// The type of `x`, or `void` unless that is a data member with an address.
template <class T, class = void> struct member_x : type_is<void> {};
template <class T>
struct member_x<T, void_t<decltype(static_cast<decltype(T::x) T::*>(&T::x))>> : type_is<decltype(T::x)> {};

/// The type of `y`, or `void` unless that is a data member with an address.
template <class T, class = void> struct member_y : type_is<void> {};
template <class T>
struct member_y<T, void_t<decltype(static_cast<decltype(T::y) T::*>(&T::y))>> : type_is<decltype(T::y)> {};

/// The type of `z`, or `void` unless that is a data member with an address.
template <class T, class = void> struct member_z : type_is<void> {};
template <class T>
struct member_z<T, void_t<decltype(static_cast<decltype(T::z) T::*>(&T::z))>> : type_is<decltype(T::z)> {};

/// The type of `w`, or `void` unless that is a data member with an address.
template <class T, class = void> struct member_w : type_is<void> {};
template <class T>
struct member_w<T, void_t<decltype(static_cast<decltype(T::w) T::*>(&T::w))>> : type_is<decltype(T::w)> {};

/// Whether it has the form of HIP's vectors, some of which have a copy constructor of their own.
template <class T> inline constexpr bool is_vector_template = false;
template <template <class, unsigned> class Vector, class Element, unsigned Count>
inline constexpr bool is_vector_template<Vector<Element, Count>> =
    sizeof(Vector<Element, Count>) == Count * sizeof(Element);

/// Whether it is one of the vendors' own, such as `uchar4` or `double4_32a`.
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR bool is_vendors_vector() {
  const char* const signature = ATOMSMITH_DETAIL_SIGNATURE;
  const int length = length_before(signature, sizeof ATOMSMITH_DETAIL_SIGNATURE - 1, ATOMSMITH_DETAIL_SIGNATURE_END);
  const char* const endings[] = {"1", "2", "3", "4", "4_16a", "4_32a"};
  const char* const stems[] = {" char", " uchar", " short",    " ushort",    " int",   " uint",
                               " long", " ulong", " longlong", " ulonglong", " float", " double"};
  for (const char* const ending : endings) {
    for (const char* const stem : stems) {
      if (length_before(signature, length_before(signature, length, ending), stem) >= 0) return true;
    }
  }
  return is_vector_template<T>;
}

/// How many components a `T` has, which are then all that it holds. It is zero for any other type.
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR int count_components() {
  using element = typename member_x<T>::type;
  if constexpr (!is_integer<element> && !is_float<element>) {
    return 0;
  } else {
    constexpr size_t count = !is_same<typename member_y<T>::type, element>   ? 1
                             : !is_same<typename member_z<T>::type, element> ? 2
                             : !is_same<typename member_w<T>::type, element> ? 3
                                                                             : 4;
    if constexpr (sizeof(T) != count * sizeof(element) || sizeof(element) > 8) return 0;
    // A class with one member may be anything, such as the bits of a half.
    else if constexpr (count == 1) return is_vendors_vector<T>() ? 1 : 0;
    else return int{count};
  }
}

}  // namespace atomsmith::detail
