// The helpers that only a spec of version 1 can name. This is pasted into the namespace `detail::vocabulary`.
using detail::all_ones;
using detail::array;
using detail::bit_cast;
using detail::bits128;
using detail::bits16;
using detail::bits32;
using detail::bits64;
using detail::bits8;
using detail::bits_t;
using detail::choose_t;
using detail::complex;
using detail::format;
using detail::int128;
using detail::is_float;
using detail::is_integer;
using detail::is_same;
using detail::is_signed;
using detail::ptrdiff_t;
using detail::shift_rounding;
using detail::size_t;
using detail::to_bits;
using detail::uint128;
using detail::wrapping_t;
template <class T>
using plain_t = bare_t<T>;

/// An unsigned integer that sorts as the value does.
template <class T>
ATOMSMITH_DETAIL_FN auto sort_key(T value) {
  if constexpr (is_float<T>) {
    return detail::sort_key(value);
  } else {
    using key = choose_t<sizeof(T) == 16, uint128, bits_t<sizeof(T)>>;
    return static_cast<key>(static_cast<key>(value) ^ static_cast<key>(detail::lowest<T>()));
  }
}

/// The same value, with its origin hidden from the optimiser.
template <class T>
ATOMSMITH_DETAIL_FN T opaque(T value) {
  const volatile T stored = value;
  return stored;
}
