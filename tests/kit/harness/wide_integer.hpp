// An unsigned integer of 128 bits, where the compiler has none: on a 32-bit host, and in SYCL kernels.
#pragma once

#include <cstdint>
#include <type_traits>

namespace suite {

class alignas(16) WideInteger {
  using Half = std::uint64_t;
  using Wide = WideInteger;
  template <class T>
  using IfInteger = std::enable_if_t<std::is_integral_v<T>, int>;

 public:
  WideInteger() = default;
  template <class T, IfInteger<T> = 0>
  constexpr WideInteger(T value) : low_(Half(value)), high_(value > T() || value == T() ? 0 : ~Half(0)) {}

  explicit constexpr operator bool() const { return low_ != 0 || high_ != 0; }
  template <class T, IfInteger<T> = 0>
  explicit constexpr operator T() const {
    return T(low_);
  }

  friend constexpr bool operator==(Wide a, Wide b) { return a.low_ == b.low_ && a.high_ == b.high_; }
  friend constexpr bool operator!=(Wide a, Wide b) { return !(a == b); }
  friend constexpr bool operator<(Wide a, Wide b) {
    return a.high_ != b.high_ ? a.high_ < b.high_ : a.low_ < b.low_;
  }
  friend constexpr bool operator>(Wide a, Wide b) { return b < a; }
  friend constexpr bool operator<=(Wide a, Wide b) { return !(b < a); }
  friend constexpr bool operator>=(Wide a, Wide b) { return !(a < b); }

  friend constexpr Wide operator~(Wide a) { return {~a.low_, ~a.high_}; }
  friend constexpr Wide operator&(Wide a, Wide b) { return {a.low_ & b.low_, a.high_ & b.high_}; }
  friend constexpr Wide operator|(Wide a, Wide b) { return {a.low_ | b.low_, a.high_ | b.high_}; }
  friend constexpr Wide operator^(Wide a, Wide b) { return {a.low_ ^ b.low_, a.high_ ^ b.high_}; }

  friend constexpr Wide operator<<(Wide a, unsigned count) {
    if (count >= 64) return {0, a.low_ << (count - 64)};
    return count == 0 ? a : Wide{a.low_ << count, a.high_ << count | a.low_ >> (64 - count)};
  }
  friend constexpr Wide operator>>(Wide a, unsigned count) {
    if (count >= 64) return {a.high_ >> (count - 64), 0};
    return count == 0 ? a : Wide{a.low_ >> count | a.high_ << (64 - count), a.high_ >> count};
  }

  friend constexpr Wide operator+(Wide a, Wide b) {
    const Half low = a.low_ + b.low_;
    return {low, a.high_ + b.high_ + (low < a.low_)};
  }
  friend constexpr Wide operator-(Wide a) { return ~a + 1; }
  friend constexpr Wide operator-(Wide a, Wide b) { return a + -b; }

  friend constexpr Wide operator*(Wide a, Wide b) {
    const Half a0 = std::uint32_t(a.low_), a1 = a.low_ >> 32, b0 = std::uint32_t(b.low_), b1 = b.low_ >> 32;
    const Wide outer{a0 * b0, a1 * b1 + a.low_ * b.high_ + a.high_ * b.low_};
    return outer + ((Wide(a0 * b1) + a1 * b0) << 32);
  }
  friend constexpr Wide operator/(Wide a, Wide b) {
    if (a.high_ == 0 && b.high_ == 0) return a.low_ / b.low_;
    Wide quotient = 0;
    for (unsigned bit = 128; bit-- > 0;) {
      if ((a >> bit) < b) continue;
      a -= b << bit;
      quotient |= Wide(1) << bit;
    }
    return quotient;
  }
  friend constexpr Wide operator%(Wide a, Wide b) { return a - a / b * b; }

  constexpr Wide& operator&=(Wide other) { return *this = *this & other; }
  constexpr Wide& operator|=(Wide other) { return *this = *this | other; }
  constexpr Wide& operator^=(Wide other) { return *this = *this ^ other; }
  constexpr Wide& operator+=(Wide other) { return *this = *this + other; }
  constexpr Wide& operator-=(Wide other) { return *this = *this - other; }
  constexpr Wide& operator<<=(unsigned count) { return *this = *this << count; }
  constexpr Wide& operator>>=(unsigned count) { return *this = *this >> count; }
  constexpr Wide& operator++() { return *this += 1; }

 private:
  constexpr WideInteger(Half low, Half high) : low_(low), high_(high) {}

  Half low_, high_;
};

}  // namespace suite
