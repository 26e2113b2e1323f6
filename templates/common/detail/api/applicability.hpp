// Which members a class has for its type. One that does not apply takes a parameter of one of the incomplete types
// below. That drops it from overload resolution, and puts the reason in the compiler's message.
#pragma once

#include "actions.hpp"
#include "queries.hpp"

namespace atomsmith::detail {

struct a_const_object_can_be_loaded_and_waited_on_but_not_modified;
struct this_operation_does_not_exist_for_this_type;

template <class Object>
using written_t =
    choose_t<is_const<Object>, a_const_object_can_be_loaded_and_waited_on_but_not_modified, bare_t<Object>>;

/// Of the types that a pointer can point to, only a function does not take `const`.
template <class T> inline constexpr bool has_no_stride = false;
template <class T> inline constexpr bool has_no_stride<T*> = is_same<bare_t<T>, void> || !is_const<const T>;

template <class Op, class T>
inline constexpr bool applies =
    !is_primitive<Op> && is_supported_v<Op, T> && !(formula<Op>::offsets_pointers && has_no_stride<T>);

template <class Op, class Object>
struct member_operand
    : choose<applies<Op, bare_t<Object>>, operand_t<Op, Object>, this_operation_does_not_exist_for_this_type> {};
template <class Op, class Object>
struct member_operand<Op, const Object> : type_is<written_t<const Object>> {};

/// Whether `++` or `--` applies, which takes an operand that can be made from 1.
template <class Op, class Object, class = void> inline constexpr bool counts = false;
template <class Op, class Object>
inline constexpr bool counts<Op, Object, void_t<decltype(difference_t<Object>(1))>> =
    !is_const<Object> && applies<Op, bare_t<Object>>;

}  // namespace atomsmith::detail
