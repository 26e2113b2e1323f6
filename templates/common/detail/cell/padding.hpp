// Compare-exchange and wait compare values, so padding bits must be left out, or known not to exist.
#pragma once

#include "../backends/current.hpp"
#include "../base/members_of.hpp"
#include "../base/units.hpp"
#include "../plan/type_of.hpp"

namespace atomsmith {
namespace detail {

template <class T> using bytes_of = array<bits8, sizeof(T)>;

// A constant expression cannot carry a value through padding. Those bytes come back indeterminate, or as zeros.
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR bytes_of<T> ones_through() {
  bytes_of<T> ones{};
  for (bits8& byte : ones.items) byte = 1;
  return __builtin_bit_cast(bytes_of<T>, __builtin_bit_cast(T, ones));
}

/// How many of these bytes come back as they were. It is no constant if one of them is indeterminate.
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR size_t count_kept(size_t first, size_t count) {
  const bytes_of<T> back = ones_through<T>();
  size_t kept = 0;
  for (size_t byte = first; byte < first + count; ++byte) kept += back.items[byte] == 1 ? 1 : 0;
  return kept;
}

template <class T, size_t First = 0, size_t Count = sizeof(T), class = void> inline constexpr bool is_dense = false;
template <class T, size_t First, size_t Count>
inline constexpr bool is_dense<T, First, Count, require_t<count_kept<T>(First, Count) == Count>> = true;

/// How many of its first bytes are the whole value of a `T`, or -1 if its kind does not say.
template <class T> inline constexpr int bytes_by_kind = __is_empty(T) ? 0 : -1;
template <> inline constexpr int bytes_by_kind<decltype(nullptr)> = 0;
template <> inline constexpr int bytes_by_kind<long double> = ATOMSMITH_DETAIL_LONG_DOUBLE_BYTES;

template <class T>
ATOMSMITH_DETAIL_CONSTEXPR bool proven_unpadded() {
  if constexpr (bytes_by_kind<T> >= 0) return bytes_by_kind<T> == int{sizeof(T)};
  else if constexpr (is_padded_struct<type_of<T>>) return false;
  else if constexpr (!is_same<type_of<T>, void> || is_float<T> || !__is_trivially_copyable(T)) return true;
  else if constexpr (__has_unique_object_representations(T)) return true;
  else return is_dense<T>;
}

}  // namespace detail

/// Whether every bit of `T` is part of its value. Specialise it for a type that the compiler cannot judge,
/// such as a union of a `float` and an `int` under nvcc.
template <class T> inline constexpr bool has_no_padding_v = detail::proven_unpadded<T>();

namespace detail {

/// It is a constant only if the bytes that come back hold the whole value, which those of a bit-field may not.
template <class T>
ATOMSMITH_DETAIL_CONSTEXPR bool survives_as_bytes() {
  [[maybe_unused]] const auto again = __builtin_bit_cast(bytes_of<T>, __builtin_bit_cast(T, ones_through<T>()));
  return true;
}
template <class T, class = void> inline constexpr bool shows_padding = false;
#ifdef ATOMSMITH_DETAIL_CONSTANT_PADDING
template <class T> inline constexpr bool shows_padding<T, require_t<survives_as_bytes<T>()>> = true;
#endif

template <class T, size_t First, size_t Count, class = void> inline constexpr bool is_determinate = false;
template <class T, size_t First, size_t Count>
inline constexpr bool is_determinate<T, First, Count, require_t<count_kept<T>(First, Count) <= Count>> = true;

template <class T, size_t First, size_t Count>
ATOMSMITH_DETAIL_CONSTEXPR void mark_kept(bytes_of<T>& mask) {
  if constexpr (is_determinate<T, First, Count>) {
    const bytes_of<T> back = ones_through<T>();
    for (size_t byte = First; byte < First + Count; ++byte) mask.items[byte] = back.items[byte] != 0 ? 0xFF : 0;
  } else if constexpr (Count > 1) {
    mark_kept<T, First, Count / 2>(mask);
    mark_kept<T, First + Count / 2, Count - Count / 2>(mask);
  }
}

template <class T> inline constexpr int leading_bytes = has_no_padding_v<T> ? int{sizeof(T)} : bytes_by_kind<T>;

template <class T>
ATOMSMITH_DETAIL_CONSTEXPR bool has_constant_mask() {
  if constexpr (leading_bytes<T> >= 0) return true;
  else return shows_padding<T>;
}

template <class T>
ATOMSMITH_DETAIL_CONSTEXPR bytes_of<T> constant_mask() {
  bytes_of<T> mask{};
  if constexpr (leading_bytes<T> < 0) mark_kept<T, 0, sizeof(T)>(mask);
  for (int byte = 0; byte < leading_bytes<T>; ++byte) mask[byte] = 0xFF;
  return mask;
}

/// Sets the value bits of each part of an object that it is given. It serves a type that holds a pointer, or
/// anything else that a constant expression cannot turn into bytes. The optimiser folds it away.
struct value_marker {
  size_t first, size;

  template <class T>
  ATOMSMITH_DETAIL_FN void operator()(T& part) {
    using bare_type = bare_t<T>;
    if constexpr (is_c_array<T>) {
      for (auto& element : part) (*this)(element);
    } else if constexpr (has_constant_mask<bare_type>()) {
      // A class with a `get` of its own may hand out copies of its members.
      if (detail::address_value(ATOMSMITH_DETAIL_ADDRESS_OF(part)) - first >= size) backend::trap();
      constexpr bytes_of<T> mask = constant_mask<bare_type>();
      auto* const bytes =
          static_cast<bits8*>(static_cast<void*>(const_cast<bare_type*>(ATOMSMITH_DETAIL_ADDRESS_OF(part))));
      for (int byte = 0; byte < int{sizeof(T)}; ++byte) bytes[byte] |= mask[byte];
    } else if constexpr (has_visible_members<bare_type> && __is_trivially_assignable(bare_type&, const bare_type&)) {
      detail::for_each_member(part, *this);
    } else {
      bit_field(part);
    }
  }

  template <class T>
  ATOMSMITH_DETAIL_FN void bit_field(const T&) {
    static_assert(never<T>,
                  "compare_exchange and wait cannot ignore this type's padding with this compiler: fill the gaps "
                  "with members, use fetch_update, or specialise has_no_padding_v if there is none");
  }
};

/// A `Carrier` in which the value bits of a `T` are set.
template <class Carrier, class T>
ATOMSMITH_DETAIL_BYTEWISE ATOMSMITH_DETAIL_FN Carrier value_mask() {
  bytes_of<T> mask;
  for (size_t byte = 0; byte < sizeof(T); ++byte) mask.items[byte] = 0xFF;
  if constexpr (has_no_padding_v<T>) {
    // It is complete.
#ifdef ATOMSMITH_DETAIL_CLEAR_PADDING
  } else if constexpr (leading_bytes<T> < 0) {
    struct ATOMSMITH_DETAIL_MAY_ALIAS aliased {
      T value;
    };
    uninitialised<aliased> object;
    ATOMSMITH_DETAIL_MEMCPY(static_cast<void*>(ATOMSMITH_DETAIL_ADDRESS_OF(object)), &mask, sizeof(T));
    __builtin_clear_padding(ATOMSMITH_DETAIL_ADDRESS_OF(object.value));
    ATOMSMITH_DETAIL_MEMCPY(&mask, static_cast<void*>(ATOMSMITH_DETAIL_ADDRESS_OF(object)), sizeof(T));
#endif
  } else if constexpr (has_constant_mask<T>()) {
    constexpr bytes_of<T> known = constant_mask<T>();
    mask = known;
  } else {
    alignas(T) bytes_of<T> marked{};
    value_marker{detail::address_value(&marked), sizeof(T)}(*static_cast<T*>(static_cast<void*>(&marked)));
    mask = marked;
  }
  return detail::bit_cast<Carrier>(mask);
}

template <class T>
ATOMSMITH_DETAIL_BYTEWISE ATOMSMITH_DETAIL_FN bool same_value(const T& a, const T& b) {
  using units = in_units<T>;
  if constexpr (has_no_padding_v<T>) {
    return units::agree(detail::address_of(a), detail::address_of(b));
  } else {
    const auto mask = value_mask<typename units::row, T>();
    return units::agree(detail::address_of(a), detail::address_of(b), [&](int index) { return mask[index]; });
  }
}

}  // namespace detail
}  // namespace atomsmith
