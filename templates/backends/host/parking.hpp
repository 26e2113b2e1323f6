// Sleeps that another thread can end. Linux's `futex` is called directly, since <unistd.h> would add its
// names to the user's. Other systems need a library for that, so their waiters only poll.
#pragma once

#include "builtins.hpp"

#if defined(__linux__) && defined(ATOMSMITH_DETAIL_GNU_BUILTINS) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && \
    (defined(__i386__) || (defined(__arm__) && defined(__ARM_EABI__)) || \
     (defined(__LP64__) && \
      (defined(__x86_64__) || defined(__aarch64__) || defined(__powerpc64__) || defined(__riscv))))

namespace atomsmith::detail::host {

struct parking {
  /// Waking takes up to 80 microseconds in a virtual machine, so this keeps an idle waiter under 1% of a core.
  static constexpr unsigned longest = 16'000'000;

  /// Sleeps unless the 32-bit `word` differs from `seen`.
  static ATOMSMITH_DETAIL_FN void park(const void* word, bits32 seen, unsigned nanoseconds, bool across_processes) {
    // The kernel takes two `long`s here, also where the C library's `time_t` is wider.
    const long duration[] = {static_cast<long>(nanoseconds / 1'000'000'000),
                             static_cast<long>(nanoseconds % 1'000'000'000)};
    call(futex, word, across_processes ? wait : wait | in_process, static_cast<long>(seen), duration);
  }
  /// Ends the sleep of that many threads.
  static ATOMSMITH_DETAIL_FN void unpark(const void* word, int threads, bool across_processes) {
    call(futex, word, across_processes ? wake : wake | in_process, threads, nullptr);
  }
  /// Lets another thread have this core.
  static ATOMSMITH_DETAIL_FN void give_way() { call(sched_yield, nullptr, 0, 0, nullptr); }

 private:
  static constexpr long wait = 0, wake = 1, in_process = 128;

#  if defined(__x86_64__)
  static constexpr long futex = 202, sched_yield = 24;

  static ATOMSMITH_DETAIL_FN void call(long number, const void* word, long operation, long value,
                                       const long* duration) {
    __asm__ volatile("{movq %4, %%r10|mov r10, %4}\n\tsyscall"
                     : "+a"(number)
                     : "D"(word), "S"(operation), "d"(value), "r"(duration)
                     : "rcx", "r10", "r11", "memory");
  }
#  elif defined(__aarch64__)
  static constexpr long futex = 98, sched_yield = 124;

  static ATOMSMITH_DETAIL_FN void call(long number, const void* word, long operation, long value,
                                       const long* duration) {
    __asm__ volatile("mov x0, %0\n\tmov x1, %1\n\tmov x2, %2\n\tmov x3, %3\n\tmov x8, %4\n\tsvc #0"
                     :
                     : "r"(word), "r"(operation), "r"(value), "r"(duration), "r"(number)
                     : "x0", "x1", "x2", "x3", "x8", "memory");
  }
#  elif defined(__riscv)
  static constexpr long futex = 98, sched_yield = 124;

  // The kernel may overwrite the vector registers. So may a real call, which is why this is one.
#    if __has_attribute(noipa)
  __attribute__((noipa))
#    endif
  static ATOMSMITH_NO_INLINE void call(long number, const void* word, long operation, long value,
                                       const long* duration) {
    __asm__ volatile("mv a0, %0\n\tmv a1, %1\n\tmv a2, %2\n\tmv a3, %3\n\tmv a7, %4\n\tecall"
                     :
                     : "r"(word), "r"(operation), "r"(value), "r"(duration), "r"(number)
                     : "a0", "a1", "a2", "a3", "a7", "memory");
  }
#  elif defined(__powerpc64__)
  static constexpr long futex = 221, sched_yield = 158;

  static ATOMSMITH_DETAIL_FN void call(long number, const void* word, long operation, long value,
                                       const long* duration) {
    __asm__ volatile("mr 3, %0\n\tmr 4, %1\n\tmr 5, %2\n\tmr 6, %3\n\tmr 0, %4\n\tsc"
                     :
                     : "r"(word), "r"(operation), "r"(value), "r"(duration), "r"(number)
                     : "r0", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "cr0", "ctr", "xer",
                       "memory");
  }
#  elif defined(__i386__)
  static constexpr long futex = 240, sched_yield = 158;

  static ATOMSMITH_DETAIL_FN void call(long number, const void* word, long operation, long value,
                                       const long* duration) {
    __asm__ volatile("int {$0x80|0x80}"
                     : "+a"(number)
                     : "b"(word), "c"(operation), "d"(value), "S"(duration)
                     : "memory");
  }
#  else
  static constexpr long futex = 240, sched_yield = 158;

  static ATOMSMITH_DETAIL_FN void call(long number, const void* word, long operation, long value,
                                       const long* duration) {
    register const void* first __asm__("r0") = word;
    register long second __asm__("r1") = operation;
    register long third __asm__("r2") = value;
    register const long* fourth __asm__("r3") = duration;
    // The number goes in r7, which may be Thumb's frame pointer, so that register is borrowed unseen.
    __asm__ volatile("mov ip, r7\n\tmov r7, %4\n\tsvc #0\n\tmov r7, ip"
                     : "+r"(first)
                     : "r"(second), "r"(third), "r"(fourth), "r"(number)
                     : "ip", "memory");
  }
#  endif
};

}  // namespace atomsmith::detail::host

#else

namespace atomsmith::detail::host {
using parking = void;
}  // namespace atomsmith::detail::host

#endif
