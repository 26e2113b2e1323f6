// 16-byte cells on x86-64. Intel and AMD guarantee that an aligned 16-byte move is atomic on every
// processor with AVX (Intel SDM volume 3, "Guaranteed Atomic Operations").
#pragma once

#include "builtins.hpp"

namespace atomsmith::detail::host {

using xmm = long long __attribute__((vector_size(16)));

template <memory_order Order>
ATOMSMITH_DETAIL_FN bits128 load_pair(bits128* address) {
  const announced<Order == memory_order::relaxed ? Order : memory_order::acquire> ordering(address);
  xmm value;
  __asm__ volatile("vmovdqa {%1, %0|%0, %1}" : "=x"(value) : "m"(*address) : "memory");
  return to_bits(value);
}

template <memory_order Order>
ATOMSMITH_DETAIL_FN void store_pair(bits128* address, bits128 value) {
  const announced<Order == memory_order::relaxed ? Order : memory_order::release> ordering(address);
  __asm__ volatile("vmovdqa {%1, %0|%0, %1}" : "=m"(*address) : "x"(from_bits<xmm>(value)) : "memory");
  if constexpr (Order == memory_order::seq_cst) __asm__ volatile("mfence" : : : "memory");
}

template <memory_order Order>
ATOMSMITH_DETAIL_FN bool compare_exchange_pair(bits128* address, bits128& expected, bits128 desired) {
  const announced<Order> ordering(address);
  bool swapped;
  // The instruction wants `desired.low` in rbx. But clang may keep a frame's base there, and then neither saves
  // it for an operand nor avoids it in an address. So rbx is borrowed unseen, and the address has its own register.
  __asm__ volatile(
      "xchg {%%rsi, %%rbx|rbx, rsi}\n\t"
      "lock cmpxchg16b {(%%rdi)|[rdi]}\n\t"
      "mov {%%rsi, %%rbx|rbx, rsi}"
      : "=@ccz"(swapped), "+m"(*address), "+a"(expected.low), "+d"(expected.high), "+S"(desired.low)
      : "c"(desired.high), "D"(bits64{address_value(address)})
      : "memory");
  return swapped;
}

}  // namespace atomsmith::detail::host
