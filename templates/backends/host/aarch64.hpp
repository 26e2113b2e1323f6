// What GCC has no builtin for on AArch64, or only one that calls libatomic. The sequences follow the
// "C/C++ Atomics Application Binary Interface Standard for the Arm 64-bit Architecture".
#pragma once

#include "builtins.hpp"

// Expands `statement` with the letters that make an instruction acquire and release.
#define ATOMSMITH_DETAIL_ARM_ORDERS(order, statement, name) \
  if constexpr (acquires(order) && releases(order)) statement(name, "a", "l"); \
  else if constexpr (acquires(order)) statement(name, "a", ""); \
  else if constexpr (releases(order)) statement(name, "", "l"); \
  else statement(name, "", "")

#define ATOMSMITH_DETAIL_LSE_SIZED(mnemonic, reg) \
  __asm__ volatile(mnemonic " %" reg "2, %" reg "0, %1" : "=r"(old), "+Q"(*cell) : "r"(operand) : "memory")

#define ATOMSMITH_DETAIL_LSE(name, acquire, release) \
  do { \
    if constexpr (sizeof(old) == 1) ATOMSMITH_DETAIL_LSE_SIZED(name acquire release "b", "w"); \
    else if constexpr (sizeof(old) == 2) ATOMSMITH_DETAIL_LSE_SIZED(name acquire release "h", "w"); \
    else if constexpr (sizeof(old) == 4) ATOMSMITH_DETAIL_LSE_SIZED(name acquire release, "w"); \
    else ATOMSMITH_DETAIL_LSE_SIZED(name acquire release, "x"); \
  } while (false)

#define ATOMSMITH_DETAIL_CASP(name, acquire, release) \
  __asm__ volatile(name acquire release " %0, %1, %3, %4, %2" \
                   : "+r"(low), "+r"(high), "+Q"(*address) \
                   : "r"(new_low), "r"(new_high) \
                   : "memory")

// A pair is read atomically only if the store succeeds, so a mismatch writes the old value back.
#define ATOMSMITH_DETAIL_EXCLUSIVE_PAIR(name, acquire, release) \
  __asm__ volatile("1: ld" acquire name \
                   " %0, %1, %5\n" \
                   "cmp %0, %6\n" \
                   "ccmp %1, %7, #0, eq\n" \
                   "csel %2, %8, %0, eq\n" \
                   "csel %3, %9, %1, eq\n" \
                   "st" release name \
                   " %w4, %2, %3, %5\n" \
                   "cbnz %w4, 1b" \
                   : "=&r"(low), "=&r"(high), "=&r"(new_low), "=&r"(new_high), "=&r"(lost), "+Q"(*address) \
                   : "r"(expected.low), "r"(expected.high), "r"(desired.low), "r"(desired.high) \
                   : "cc", "memory")

namespace atomsmith::detail::host {

template <memory_order Order>
ATOMSMITH_DETAIL_FN bool compare_exchange_pair(bits128* address, bits128& expected, bits128 desired) {
  const announced<Order> ordering(address);
  const bits128 wanted = expected;
#ifdef __ARM_FEATURE_ATOMICS
  // `casp` needs pairs of consecutive registers, which no constraint can ask for. They are read at once,
  // since any call, such as a sanitizer's, would overwrite them.
  const bits64 wanted_low = wanted.low, wanted_high = wanted.high;
  const bits64 desired_low = desired.low, desired_high = desired.high;
  register bits64 low __asm__("x0") = wanted_low;
  register bits64 high __asm__("x1") = wanted_high;
  register bits64 new_low __asm__("x2") = desired_low;
  register bits64 new_high __asm__("x3") = desired_high;
  ATOMSMITH_DETAIL_ARM_ORDERS(Order, ATOMSMITH_DETAIL_CASP, "casp");
#else
  bits64 low, high, new_low, new_high;
  bits32 lost;
  ATOMSMITH_DETAIL_ARM_ORDERS(Order, ATOMSMITH_DETAIL_EXCLUSIVE_PAIR, "xp");
#endif
  const bits64 old_low = low, old_high = high;
  expected = {old_low, old_high};
  return expected == wanted;
}

// With LSE2, an aligned `ldp` or `stp` is atomic.
template <memory_order Order>
ATOMSMITH_DETAIL_FN bits128 load_pair(bits128* address) {
  const announced<Order == memory_order::relaxed ? Order : memory_order::acquire> ordering(address);
  bits128 value;
  // Only a load-acquire stays after an earlier store-release.
  if constexpr (Order == memory_order::seq_cst) {
    __asm__ volatile("ldar %0, %1" : "=r"(value.low) : "Q"(*address) : "memory");
  }
  __asm__ volatile("ldp %0, %1, %2" : "=&r"(value.low), "=r"(value.high) : "Q"(*address) : "memory");
  if constexpr (acquires(Order)) __asm__ volatile("dmb ishld" : : : "memory");
  return value;
}

template <memory_order Order>
ATOMSMITH_DETAIL_FN void store_pair(bits128* address, bits128 value) {
  const announced<Order == memory_order::relaxed ? Order : memory_order::release> ordering(address);
  if constexpr (releases(Order)) __asm__ volatile("dmb ish" : : : "memory");
  __asm__ volatile("stp %1, %2, %0" : "=Q"(*address) : "r"(value.low), "r"(value.high) : "memory");
  if constexpr (Order == memory_order::seq_cst) __asm__ volatile("dmb ish" : : : "memory");
}

}  // namespace atomsmith::detail::host
