// RISC-V's A extension, with the sequences of the "RISC-V Atomics ABI Specification". The builtins will not do:
// GCC 12 calls libatomic for 1 and 2 bytes, and leaves the release out of a compare-exchange that only releases.
#pragma once

#include "builtins.hpp"

#define ATOMSMITH_DETAIL_AMO(mnemonic) \
  __asm__ volatile(mnemonic " %0, %2, (%1)" : "=r"(old) : "r"(cell), "r"(operand) : "memory")

#define ATOMSMITH_DETAIL_AMO_ORDERS(order, name) \
  if constexpr (acquires(order) && releases(order)) ATOMSMITH_DETAIL_AMO(name ".aqrl"); \
  else if constexpr (acquires(order)) ATOMSMITH_DETAIL_AMO(name ".aq"); \
  else if constexpr (releases(order)) ATOMSMITH_DETAIL_AMO(name ".rl"); \
  else ATOMSMITH_DETAIL_AMO(name)

#define ATOMSMITH_DETAIL_RESERVED(load, store) \
  __asm__ volatile("1: " load \
                   " %0, (%2)\n\t" \
                   "bne %0, %3, 2f\n\t" store \
                   " %1, %4, (%2)\n\t" \
                   "bnez %1, 1b\n" \
                   "2:" \
                   : "=&r"(old), "=&r"(lost) \
                   : "r"(address), "r"(wanted), "r"(desired) \
                   : "memory")

#define ATOMSMITH_DETAIL_RESERVED_ORDERS(order, size) \
  if constexpr (order == memory_order::seq_cst) ATOMSMITH_DETAIL_RESERVED("lr" size ".aqrl", "sc" size ".rl"); \
  else if constexpr (acquires(order) && releases(order)) ATOMSMITH_DETAIL_RESERVED("lr" size ".aq", "sc" size ".rl"); \
  else if constexpr (acquires(order)) ATOMSMITH_DETAIL_RESERVED("lr" size ".aq", "sc" size); \
  else if constexpr (releases(order)) ATOMSMITH_DETAIL_RESERVED("lr" size, "sc" size ".rl"); \
  else ATOMSMITH_DETAIL_RESERVED("lr" size, "sc" size)

namespace atomsmith::detail::host {

template <memory_order Order, class Bits>
ATOMSMITH_DETAIL_FN Bits load_fenced(Bits* address) {
  const announced<Order == memory_order::relaxed ? Order : memory_order::acquire> ordering(address);
  Bits value;
  if constexpr (Order == memory_order::seq_cst) __asm__ volatile("fence rw, rw" : : : "memory");
  if constexpr (sizeof(Bits) == 1) __asm__ volatile("lbu %0, 0(%1)" : "=r"(value) : "r"(address) : "memory");
  if constexpr (sizeof(Bits) == 2) __asm__ volatile("lhu %0, 0(%1)" : "=r"(value) : "r"(address) : "memory");
  if constexpr (sizeof(Bits) == 4) __asm__ volatile("lw %0, 0(%1)" : "=r"(value) : "r"(address) : "memory");
  if constexpr (sizeof(Bits) == 8) __asm__ volatile("ld %0, 0(%1)" : "=r"(value) : "r"(address) : "memory");
  if constexpr (acquires(Order)) __asm__ volatile("fence r, rw" : : : "memory");
  return value;
}

template <memory_order Order, class Bits>
ATOMSMITH_DETAIL_FN void store_fenced(Bits* address, Bits value) {
  const announced<Order == memory_order::relaxed ? Order : memory_order::release> ordering(address);
  if constexpr (releases(Order)) __asm__ volatile("fence rw, w" : : : "memory");
  if constexpr (sizeof(Bits) == 1) __asm__ volatile("sb %0, 0(%1)" : : "r"(value), "r"(address) : "memory");
  if constexpr (sizeof(Bits) == 2) __asm__ volatile("sh %0, 0(%1)" : : "r"(value), "r"(address) : "memory");
  if constexpr (sizeof(Bits) == 4) __asm__ volatile("sw %0, 0(%1)" : : "r"(value), "r"(address) : "memory");
  if constexpr (sizeof(Bits) == 8) __asm__ volatile("sd %0, 0(%1)" : : "r"(value), "r"(address) : "memory");
  if constexpr (Order == memory_order::seq_cst) __asm__ volatile("fence rw, rw" : : : "memory");
}

template <memory_order Order, class Bits>
ATOMSMITH_DETAIL_FN bool compare_exchange_reserved(Bits* address, Bits& expected, Bits desired) {
  const announced<Order> ordering(address);
  // `lr.w` extends the sign, and `bne` compares whole registers.
  const long wanted = static_cast<choose_t<sizeof(Bits) == 4, int, long>>(expected);
  long old, lost;
  if constexpr (sizeof(Bits) == 4) {
    ATOMSMITH_DETAIL_RESERVED_ORDERS(Order, ".w");
  } else {
    ATOMSMITH_DETAIL_RESERVED_ORDERS(Order, ".d");
  }
  expected = static_cast<Bits>(old);
  return old == wanted;
}

}  // namespace atomsmith::detail::host
