// What the calls do in a constant expression. There is only one thread, so each is an ordinary access.
#pragma once

#include "../cell/padding.hpp"
#include "../plan/evaluate.hpp"

namespace atomsmith::detail::constant {

/// Whether `T` can be copied with no code of its own, which might not exist on this side.
template <class T>
inline constexpr bool can_hold = __is_trivially_constructible(T, const T&) && __is_trivially_assignable(T&, const T&);

/// The place of an `atomic<T>` that keeps its value as bytes. A constant expression cannot point a `T*` at those.
template <class Place>
struct in_bytes : Place {
  bytes_of<typename Place::value_type>* bytes;
};

template <class Place, class = void> inline constexpr bool is_in_bytes = false;
template <class Place> inline constexpr bool is_in_bytes<Place, void_t<decltype(Place::bytes)>> = true;

/// The bytes of a value, with zeros for any padding that is known.
template <class T>
ATOMSMITH_DETAIL_BYTEWISE ATOMSMITH_DETAIL_FN constexpr bytes_of<T> value_bytes(const T& value) {
  auto bytes = __builtin_bit_cast(bytes_of<T>, value);
  if constexpr (has_constant_mask<T>() && !has_no_padding_v<T>) {
    constexpr bytes_of<T> mask = constant_mask<T>();
    for (int byte = 0; byte < int{sizeof(T)}; ++byte) {
      if (mask[byte] == 0) bytes[byte] = 0;
    }
  }
  return bytes;
}

template <class Place, class T = typename Place::value_type>
ATOMSMITH_DETAIL_BYTEWISE ATOMSMITH_DETAIL_FN constexpr T load(Place place) {
  if constexpr (is_in_bytes<Place>) return __builtin_bit_cast(T, *place.bytes);
  else return *place.object;
}

template <class Place, class T>
ATOMSMITH_DETAIL_BYTEWISE ATOMSMITH_DETAIL_FN constexpr T exchange(Place place, const T& value) {
  const T old = constant::load(place);
  if constexpr (is_in_bytes<Place>) *place.bytes = constant::value_bytes(value);
  else *place.object = value;
  return old;
}

template <class T> inline constexpr bool is_address = is_pointer<T> || is_same<T, decltype(nullptr)>;
template <class Member, class Class> inline constexpr bool is_address<Member Class::*> = true;

template <class T>
ATOMSMITH_DETAIL_BYTEWISE ATOMSMITH_DETAIL_FN constexpr bool same_value(const T& a, const T& b) {
  if constexpr (is_address<T>) {
    return a == b;
  } else {
    const bytes_of<T> left = constant::value_bytes(a), right = constant::value_bytes(b);
    for (int byte = 0; byte < int{sizeof(T)}; ++byte) {
      if (left[byte] != right[byte]) return false;
    }
    return true;
  }
}

template <class Place, class T>
ATOMSMITH_DETAIL_FN constexpr bool compare_exchange(Place place, T& expected, const T& desired) {
  const bool same = constant::same_value(constant::load(place), expected);
  if (same) constant::exchange(place, desired);
  else expected = constant::load(place);
  return same;
}

template <class Op, class T, class Operand>
ATOMSMITH_DETAIL_FN constexpr T result(const T& old, const Operand& operand) {
  using type = planned_type<Op, T>;
  using bits [[maybe_unused]] = typename type::bits;
  // A pointer has no bits until the program runs.
  if constexpr (is_pointer<T> && is_same<Op, known::add>) {
    return old + operand;
  } else if constexpr (is_pointer<T> && is_same<Op, known::sub>) {
    return old - operand;
  } else if constexpr (is_pointer<T> && is_same<Op, known::min>) {
    return operand < old ? operand : old;
  } else if constexpr (is_pointer<T> && is_same<Op, known::max>) {
    return old < operand ? operand : old;
  } else if constexpr (is_whole_value<type> && !goes_by_field<Op, type>) {
    return formula<Op>::template result<type::id, T>(old, operand);
  } else {
    return __builtin_bit_cast(T, result_of<Op, type>(__builtin_bit_cast(bits, old), __builtin_bit_cast(bits, operand)));
  }
}

}  // namespace atomsmith::detail::constant
