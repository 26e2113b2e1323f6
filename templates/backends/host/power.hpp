// 16-byte cells on little-endian POWER8 and later, where GCC's builtins would call libatomic. Each instruction takes
// an even register, for the high half, and the next one. No constraint can ask for those, so they are named.
#pragma once

#include "builtins.hpp"

namespace atomsmith::detail::host {

/// The same barrier as compilers put before a narrower access.
template <memory_order Order>
ATOMSMITH_DETAIL_FN void leading_barrier() {
  if constexpr (Order == memory_order::seq_cst) __asm__ volatile("sync" : : : "memory");
  else if constexpr (releases(Order)) __asm__ volatile("lwsync" : : : "memory");
}

template <memory_order Order>
ATOMSMITH_DETAIL_FN bits128 load_pair(bits128* address) {
  const announced<Order == memory_order::relaxed ? Order : memory_order::acquire> ordering(address);
  bits64 low, high;
  leading_barrier<Order>();
  __asm__ volatile("lq 6, 0(%2)\n\tmr %0, 7\n\tmr %1, 6" : "=r"(low), "=r"(high) : "b"(address) : "r6", "r7", "memory");
  if constexpr (acquires(Order)) __asm__ volatile("lwsync" : : : "memory");
  return {low, high};
}

template <memory_order Order>
ATOMSMITH_DETAIL_FN void store_pair(bits128* address, bits128 value) {
  const announced<Order == memory_order::relaxed ? Order : memory_order::release> ordering(address);
  leading_barrier<Order>();
  __asm__ volatile("mr 7, %0\n\tmr 6, %1\n\tstq 6, 0(%2)"
                   :
                   : "r"(value.low), "r"(value.high), "b"(address)
                   : "r6", "r7", "memory");
}

template <memory_order Order>
ATOMSMITH_DETAIL_FN bool compare_exchange_pair(bits128* address, bits128& expected, bits128 desired) {
  const announced<Order> ordering(address);
  const bits128 wanted = expected;
  bits64 low, high;
  leading_barrier<Order>();
  __asm__ volatile(
      "mr 9, %5\n\t"
      "mr 8, %6\n"
      "1: lqarx 6, 0, %2\n\t"
      "cmpd 7, %3\n\t"
      "bne 2f\n\t"
      "cmpd 6, %4\n\t"
      "bne 2f\n\t"
      "stqcx. 8, 0, %2\n\t"
      "bne 1b\n"
      "2: mr %0, 7\n\t"
      "mr %1, 6"
      : "=r"(low), "=r"(high)
      : "r"(address), "r"(wanted.low), "r"(wanted.high), "r"(desired.low), "r"(desired.high)
      : "r6", "r7", "r8", "r9", "cr0", "memory");
  // Every way out has passed a branch that depends on the load, which `isync` makes an acquire.
  if constexpr (acquires(Order)) __asm__ volatile("isync" : : : "memory");
  expected = {low, high};
  return expected == wanted;
}

}  // namespace atomsmith::detail::host
