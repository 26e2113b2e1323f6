// What each benchmarked operation means, and the operands that it gets. The library has no part in
// these formulas, so they can check it.
//
// Operands are chosen so that the final value does not depend on the order of the updates.
#pragma once

#include <atomsmith/macros.hpp>

#include <cstdint>
#include <type_traits>

namespace bench {

using u8 = std::uint8_t;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
__extension__ using u128 = unsigned __int128;

/// SplitMix64's output function.
ATOMSMITH_HOST_DEVICE inline u64 scramble(u64 x) {
  x += 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// A cheaper hash, for a kernel that makes its own input.
ATOMSMITH_HOST_DEVICE inline u32 mix(u32 x) {
  x = (x ^ x >> 16) * 0x7FEB352DU;
  x = (x ^ x >> 15) * 0x846CA68BU;
  return x ^ x >> 16;
}

/// What an operand is made from.
struct Draw {
  u32 index;
  u32 updates_per_cell;

  /// Independent of the keys, which scramble the bare index.
  ATOMSMITH_HOST_DEVICE u64 random() const { return scramble(u64{1} << 32 | index); }
};

template <class T>
struct Rule {
  using Value = T;
  /// How far a final value may lie from the serial one, as a fraction of it. Zero asks for equal bits.
  static constexpr double tolerance = 0;
  static constexpr bool idempotent = false;
  ATOMSMITH_HOST_DEVICE static T initial() { return T{}; }
  ATOMSMITH_HOST_DEVICE static T operand(Draw draw) { return static_cast<T>(draw.random()); }
};

/// One of -2, -1, 1 and 2. Any partial sum of 16M of these is exact in a float, and of 1K in a half.
ATOMSMITH_HOST_DEVICE inline float small_step(u64 random) {
  const int choice = static_cast<int>(random & 3);
  return static_cast<float>(choice - 2 + (choice >> 1));
}

template <class T>
struct Add : Rule<T> {
  ATOMSMITH_HOST_DEVICE static T operand(Draw draw) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(draw.random());
    } else {
      return static_cast<T>(small_step(draw.random()));
    }
  }
  ATOMSMITH_HOST_DEVICE static T apply(T old, T operand) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<u64>(old) + static_cast<u64>(operand));
    } else {
      return static_cast<T>(static_cast<double>(old) + static_cast<double>(operand));
    }
  }
};

/// For a vector or a struct that holds nothing but floats.
template <class Vector>
struct AddFloats : Rule<Vector> {
  static constexpr u32 length = sizeof(Vector) / sizeof(float);

  ATOMSMITH_HOST_DEVICE static Vector operand(Draw draw) {
    Vector steps;
    for (u32 k = 0; k < length; ++k) reinterpret_cast<float*>(&steps)[k] = small_step(draw.random() >> 2 * k);
    return steps;
  }
  ATOMSMITH_HOST_DEVICE static Vector apply(Vector old, Vector operand) {
    for (u32 k = 0; k < length; ++k)
      reinterpret_cast<float*>(&old)[k] += reinterpret_cast<float*>(&operand)[k];
    return old;
  }
};

struct Count : Add<u32> {
  ATOMSMITH_HOST_DEVICE static u32 operand(Draw) { return 1; }
};

template <class T>
struct Sub : Rule<T> {
  ATOMSMITH_HOST_DEVICE static T apply(T old, T operand) {
    return static_cast<T>(static_cast<u64>(old) - static_cast<u64>(operand));
  }
};

/// Factors lie between 2^-12 and 2^-11 away from 1, on either side. A product of 32K of them stays
/// near 1 and rounds by under 4e-12, while one lost factor moves it by 2e-4.
struct Mul : Rule<double> {
  static constexpr double tolerance = 1e-11;
  ATOMSMITH_HOST_DEVICE static double initial() { return 1; }
  ATOMSMITH_HOST_DEVICE static double operand(Draw draw) {
    const u64 random = draw.random();
    const double distance = 0x1p-12 + static_cast<double>(random >> 32) * 0x1p-44;
    return random & 1 ? 1 + distance : 1 - distance;
  }
  ATOMSMITH_HOST_DEVICE static double apply(double old, double operand) { return old * operand; }
};

/// Odd factors, so that the product never becomes zero.
struct WrappingMul : Rule<u64> {
  ATOMSMITH_HOST_DEVICE static u64 initial() { return 1; }
  ATOMSMITH_HOST_DEVICE static u64 operand(Draw draw) { return draw.random() | 1; }
  ATOMSMITH_HOST_DEVICE static u64 apply(u64 old, u64 operand) { return old * operand; }
};

template <class T>
struct Idempotent : Rule<T> {
  static constexpr bool idempotent = true;
};

template <class T>
struct Or : Idempotent<T> {
  ATOMSMITH_HOST_DEVICE static T operand(Draw draw) {
    return static_cast<T>(u64{1} << draw.random() % (8 * sizeof(T)));
  }
  ATOMSMITH_HOST_DEVICE static T apply(T old, T operand) { return old | operand; }
};

template <class T>
struct And : Idempotent<T> {
  ATOMSMITH_HOST_DEVICE static T initial() { return ~T{}; }
  ATOMSMITH_HOST_DEVICE static T operand(Draw draw) { return ~Or<T>::operand(draw); }
  ATOMSMITH_HOST_DEVICE static T apply(T old, T operand) { return old & operand; }
};

template <class T>
struct Xor : Rule<T> {
  ATOMSMITH_HOST_DEVICE static T apply(T old, T operand) { return old ^ operand; }
};

template <class T>
struct Min : Idempotent<T> {
  ATOMSMITH_HOST_DEVICE static T initial() { return static_cast<T>(~u64{0} >> (65 - 8 * sizeof(T))); }
  ATOMSMITH_HOST_DEVICE static T apply(T old, T operand) { return operand < old ? operand : old; }
};

/// Random operands of both signs. A cell's record is broken often at first, and then ever more rarely.
template <class T>
struct Max : Idempotent<T> {
  ATOMSMITH_HOST_DEVICE static T initial() { return static_cast<T>(std::is_integral_v<T> ? 0 : -0x1p64); }
  ATOMSMITH_HOST_DEVICE static T operand(Draw draw) {
    return static_cast<T>(static_cast<i64>(draw.random()));
  }
  ATOMSMITH_HOST_DEVICE static T apply(T old, T operand) { return old < operand ? operand : old; }
};

/// Operands that climb through zero, so that records fall until the end. The noise is wider than the
/// span of threads in flight: in strict order, a retry loop would take quadratic time.
struct RisingMax : Max<float> {
  ATOMSMITH_HOST_DEVICE static float operand(Draw draw) {
    return static_cast<float>(i64{draw.index} - static_cast<i64>(draw.random() % (1 << 21)));
  }
};

/// The limit is the same for every update, which makes their order irrelevant.
struct Wrapping : Rule<u32> {
  ATOMSMITH_HOST_DEVICE static u32 operand(Draw) { return 1008; }
};

struct IncWrap : Wrapping {
  ATOMSMITH_HOST_DEVICE static u32 apply(u32 old, u32 limit) { return old >= limit ? 0 : old + 1; }
};

struct DecWrap : Wrapping {
  ATOMSMITH_HOST_DEVICE static u32 apply(u32 old, u32 limit) {
    return old == 0 || old > limit ? limit : old - 1;
  }
};

/// This and `CompareExchange` do depend on the order, so they have only the form that returns a value.
template <class T>
struct Exchange : Rule<T> {
  ATOMSMITH_HOST_DEVICE static T operand(Draw draw) {
    if constexpr (sizeof(T) == 16) {
      return T{draw.random()} << 64 | draw.index;
    } else {
      return static_cast<T>(draw.random());
    }
  }
  ATOMSMITH_HOST_DEVICE static T apply(T, T operand) { return operand; }
};

/// An operand holds both arguments. Cells move among four values, so a quarter of the attempts succeed.
template <class T>
struct CompareExchange : Rule<T> {
  ATOMSMITH_HOST_DEVICE static T expected(T operand) { return operand & 3; }
  ATOMSMITH_HOST_DEVICE static T desired(T operand) { return operand >> 2 & 3; }
  ATOMSMITH_HOST_DEVICE static T apply(T old, T operand) {
    // The mask keeps an impossible old value from passing as a failed attempt.
    return old == expected(operand) ? desired(operand) : old & 3;
  }
};

}  // namespace bench
