// Visits the data members of a class, as far as the compiler lets a library see them.
#pragma once

#include "meta.hpp"

namespace atomsmith::detail {

#ifdef ATOMSMITH_DETAIL_DUMP_STRUCT

/// Whether it is a `_Complex`, which is what a `std::complex` holds.
template <class T, class = void> inline constexpr bool is_builtin_complex = false;
template <class T>
inline constexpr bool is_builtin_complex<T, require_t<2 * sizeof(__real__* static_cast<T*>(nullptr)) == sizeof(T)>> =
    true;

/// Stands in for the `printf` of `__builtin_dump_struct`. A call of any other shape does not compile.
template <class Visitor>
struct member_printer {
  using text = const char*;

  Visitor& visit;

  /// A heading, or a closing brace.
  ATOMSMITH_DETAIL_FN constexpr void operator()(text, text = nullptr, text = nullptr, text = nullptr) const {}

  template <class Member>
  ATOMSMITH_DETAIL_FN constexpr void operator()(text, text, text, text, Member& member) const {
    visit(member);
  }

  /// What cannot be printed, such as an array, comes as its address.
  template <class Member>
  ATOMSMITH_DETAIL_FN constexpr void operator()(text, text, text, text, Member*&& address) const {
    if constexpr (is_builtin_complex<Member>) visit(__real__ * address), visit(__imag__ * address);
    else visit(*address);
  }

  template <class Value>
  ATOMSMITH_DETAIL_FN constexpr void operator()(text, text, text, text, size_t, Value value) const {
    visit.bit_field(value);
  }
};

template <class T> inline constexpr bool has_visible_members = __is_class(T) || __is_union(T);

/// Calls `visit(member)` for each, those of bases included, or else `visit.bit_field(value)`.
template <class T, class Visitor>
ATOMSMITH_DETAIL_FN constexpr void for_each_member(T& object, Visitor& visit) {
  const member_printer<Visitor> print{visit};
  __builtin_dump_struct(__builtin_addressof(object), print);
}

#else

/// Whether an aggregate has at least so many members. With braces of its own, an array counts as one.
template <class T, int Count, class = void> inline constexpr bool has_members = false;
template <class T> inline constexpr bool has_members<T, 1, void_t<decltype(T{{}})>> = true;
template <class T> inline constexpr bool has_members<T, 2, void_t<decltype(T{{}, {}})>> = true;
template <class T> inline constexpr bool has_members<T, 3, void_t<decltype(T{{}, {}, {}})>> = true;
template <class T> inline constexpr bool has_members<T, 4, void_t<decltype(T{{}, {}, {}, {}})>> = true;
template <class T> inline constexpr bool has_members<T, 5, void_t<decltype(T{{}, {}, {}, {}, {}})>> = true;
template <class T> inline constexpr bool has_members<T, 6, void_t<decltype(T{{}, {}, {}, {}, {}, {}})>> = true;
template <class T> inline constexpr bool has_members<T, 7, void_t<decltype(T{{}, {}, {}, {}, {}, {}, {}})>> = true;
template <class T> inline constexpr bool has_members<T, 8, void_t<decltype(T{{}, {}, {}, {}, {}, {}, {}, {}})>> = true;
template <class T> inline constexpr bool has_members<T, 9, void_t<decltype(T{{}, {}, {}, {}, {}, {}, {}, {}, {}})>> =
    true;

template <class T>
inline constexpr bool has_visible_members =
    __is_class(T) && __is_aggregate(T) && has_members<T, 1> && !has_members<T, 9>;

/// Calls `visit(member)` for each. A bit-field, a base class or an anonymous union does not compile.
template <class T, class Visitor>
ATOMSMITH_DETAIL_FN constexpr void for_each_member(T& object, Visitor& visit) {
  if constexpr (has_members<T, 8>) {
    auto& [a, b, c, d, e, f, g, h] = object;
    visit(a), visit(b), visit(c), visit(d), visit(e), visit(f), visit(g), visit(h);
  } else if constexpr (has_members<T, 7>) {
    auto& [a, b, c, d, e, f, g] = object;
    visit(a), visit(b), visit(c), visit(d), visit(e), visit(f), visit(g);
  } else if constexpr (has_members<T, 6>) {
    auto& [a, b, c, d, e, f] = object;
    visit(a), visit(b), visit(c), visit(d), visit(e), visit(f);
  } else if constexpr (has_members<T, 5>) {
    auto& [a, b, c, d, e] = object;
    visit(a), visit(b), visit(c), visit(d), visit(e);
  } else if constexpr (has_members<T, 4>) {
    auto& [a, b, c, d] = object;
    visit(a), visit(b), visit(c), visit(d);
  } else if constexpr (has_members<T, 3>) {
    auto& [a, b, c] = object;
    visit(a), visit(b), visit(c);
  } else if constexpr (has_members<T, 2>) {
    auto& [a, b] = object;
    visit(a), visit(b);
  } else {
    auto& [a] = object;
    visit(a);
  }
}

#endif

}  // namespace atomsmith::detail
