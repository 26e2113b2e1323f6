// Cells travel through the library as unsigned integers of their width. This file converts and takes apart.
#pragma once

#include "meta.hpp"

namespace atomsmith::detail {

using bits8 = unsigned char;
using bits16 = unsigned short;
using bits32 = unsigned;
using bits64 = unsigned long long;

/// Not `__int128`, which MSVC lacks and NVRTC has only on request.
struct alignas(16) bits128 {
  bits64 low, high;

  friend ATOMSMITH_DETAIL_CONSTEXPR bool operator==(bits128 a, bits128 b) { return a.low == b.low && a.high == b.high; }
  friend ATOMSMITH_DETAIL_CONSTEXPR bool operator!=(bits128 a, bits128 b) { return !(a == b); }
  friend ATOMSMITH_DETAIL_CONSTEXPR bits128 operator~(bits128 a) { return {~a.low, ~a.high}; }
  friend ATOMSMITH_DETAIL_CONSTEXPR bits128 operator&(bits128 a, bits128 b) { return {a.low & b.low, a.high & b.high}; }
  friend ATOMSMITH_DETAIL_CONSTEXPR bits128 operator|(bits128 a, bits128 b) { return {a.low | b.low, a.high | b.high}; }
};

/// The narrowest of the above that holds `Bytes`.
template <size_t Bytes>
using bits_t = choose_t<(Bytes <= 2), choose_t<Bytes == 1, bits8, bits16>,
                        choose_t<(Bytes <= 8), choose_t<(Bytes <= 4), bits32, bits64>, bits128>>;

/// Whether any target could treat an object of this size as one cell.
template <size_t Bytes> inline constexpr bool is_cell_size = sizeof(bits_t<Bytes>) == Bytes;

template <class T, int Count>
struct array {
  T items[static_cast<size_t>(Count)];

  ATOMSMITH_DETAIL_CONSTEXPR T& operator[](int index) { return items[index]; }
  ATOMSMITH_DETAIL_CONSTEXPR const T& operator[](int index) const { return items[index]; }
};

/// Room for a `T` that may have no default constructor.
template <class T>
union ATOMSMITH_DETAIL_MAY_ALIAS uninitialised {
  ATOMSMITH_DETAIL_FN uninitialised() {}
  ATOMSMITH_DETAIL_FN ~uninitialised() {}
  T value;
};

template <size_t Alignment> struct alignas(Alignment) aligned_bytes {};

// Device code copies byte by byte unless it knows the alignment, and ptxas miscompiles that: for the low byte of
// a float result, it stores the number converted to an integer. nvcc heeds the builtin, and clang the type.
template <size_t Alignment>
ATOMSMITH_DETAIL_FN aligned_bytes<Alignment>* aligned(const volatile void* address) {
  static_assert(alignof(aligned_bytes<Alignment>) == Alignment, "clang needs the type to be instantiated");
  void* const bytes = const_cast<void*>(address);
  return static_cast<aligned_bytes<Alignment>*>(ATOMSMITH_DETAIL_ASSUME_ALIGNED(bytes, Alignment));
}

/// An ordinary read that may alias anything.
ATOMSMITH_NO_EXEC_CHECK
template <class T>
ATOMSMITH_DETAIL_FN T read(const T* address) {
  uninitialised<T> copy;
  ATOMSMITH_DETAIL_MEMCPY(static_cast<void*>(ATOMSMITH_DETAIL_ADDRESS_OF(copy)), detail::aligned<alignof(T)>(address),
                          sizeof(T));
  return copy.value;
}

/// An ordinary write that may alias anything.
template <class T>
ATOMSMITH_DETAIL_FN void write(T* address, const T& value) {
  const auto* const source = detail::aligned<alignof(T)>(ATOMSMITH_DETAIL_ADDRESS_OF(value));
  ATOMSMITH_DETAIL_MEMCPY(detail::aligned<alignof(T)>(address), source, sizeof(T));
}

/// The leading bytes of `from` as a `To`. Bytes past the end of `from` are zero.
ATOMSMITH_NO_EXEC_CHECK
template <class To, class From>
ATOMSMITH_DETAIL_FN To bit_cast(const From& from) {
  if constexpr (is_same<To, From>) {
    return from;
  } else if constexpr (is_integer<To> && is_integer<From> && sizeof(To) <= sizeof(From)) {
    return static_cast<To>(from);
  } else if constexpr (sizeof(To) > sizeof(From)) {
    To to{};
    ATOMSMITH_DETAIL_MEMCPY(static_cast<void*>(ATOMSMITH_DETAIL_ADDRESS_OF(to)), ATOMSMITH_DETAIL_ADDRESS_OF(from),
                            sizeof(From));
    return to;
  } else {
    uninitialised<To> to;
    ATOMSMITH_DETAIL_MEMCPY(static_cast<void*>(ATOMSMITH_DETAIL_ADDRESS_OF(to)), ATOMSMITH_DETAIL_ADDRESS_OF(from),
                            sizeof(To));
    return to.value;
  }
}

/// A value of 16 bytes as one integer, where this pass has that. clang passes a class through memory, which would give
/// every kernel a stack frame.
#if defined(ATOMSMITH_DETAIL_INT128) && !defined(ATOMSMITH_DETAIL_INT128_IS_HOST_ONLY)
template <class T> using in_registers = choose_t<sizeof(T) == 16, uint128, T>;
#else
template <class T> using in_registers = T;
#endif

/// Given one comparison and not two, nvcc sees that `expected` ends up as the old value whatever the outcome.
template <class Bits>
ATOMSMITH_DETAIL_FN bool same_bits(Bits a, Bits b) {
  return detail::bit_cast<in_registers<Bits>>(a) == detail::bit_cast<in_registers<Bits>>(b);
}

template <class Bits>
ATOMSMITH_DETAIL_CONSTEXPR Bits all_ones() {
  return static_cast<Bits>(~Bits{});
}

ATOMSMITH_DETAIL_FN size_t address_value(const volatile void* address) { return reinterpret_cast<size_t>(address); }

/// A cell seen as part of the aligned `Word` around it. Every target with such cells is little-endian.
template <class Bits, class Word>
struct field {
  unsigned shift;

  ATOMSMITH_DETAIL_FN explicit field(const Bits* cell)
      : shift(8 * static_cast<unsigned>(address_value(cell) % sizeof(Word))) {}
  // Pointer arithmetic, unlike masking an integer, lets the compiler keep track of the address space.
  ATOMSMITH_DETAIL_FN Word* word(Bits* cell) const {
    return static_cast<Word*>(static_cast<void*>(reinterpret_cast<bits8*>(cell) - shift / 8));
  }
  ATOMSMITH_DETAIL_FN Bits get(Word word) const { return static_cast<Bits>(word >> shift); }
  ATOMSMITH_DETAIL_FN Word put(Word word, Bits value) const {
    return (word & ~(Word{all_ones<Bits>()} << shift)) | (Word{value} << shift);
  }
};

template <class Word>
struct field<Word, Word> {
  ATOMSMITH_DETAIL_FN explicit field(const Word*) {}
  ATOMSMITH_DETAIL_FN Word* word(Word* cell) const { return cell; }
  ATOMSMITH_DETAIL_FN Word get(Word word) const { return word; }
  ATOMSMITH_DETAIL_FN Word put(Word, Word value) const { return value; }
};

}  // namespace atomsmith::detail
