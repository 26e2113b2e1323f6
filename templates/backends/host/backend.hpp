// The primitives of CPUs. ../contract.hpp says what each must do.
#pragma once

#include "../contract.hpp"
#include "../refusals.hpp"
#include "arithmetic.hpp"
#include "instructions.hpp"
#include "launch.hpp"
#include "parking.hpp"

#ifdef ATOMSMITH_DETAIL_GNU_BUILTINS
#  include <time.h>
#else
#  include <chrono>
#  include <cstdlib>
#  include <thread>
#endif

namespace atomsmith::detail::host {

struct backend : optional_parts, refusals {
  using arithmetic = host::arithmetic;
  using launch = host::launch;
  using parking = host::parking;

  struct clock {
    static ATOMSMITH_DETAIL_FN bits64 nanoseconds() {
#ifdef ATOMSMITH_DETAIL_GNU_BUILTINS
      struct ::timespec now{};
      clock_gettime(CLOCK_MONOTONIC, &now);
      return static_cast<bits64>(now.tv_sec) * 1'000'000'000 + static_cast<bits64>(now.tv_nsec);
#else
      return static_cast<bits64>(std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1));
#endif
    }
  };

  static constexpr bool threads_are_alone = true;
  static constexpr bool volatile_is_free = true;
  static constexpr unsigned longest_sleep = 500'000;

  static ATOMSMITH_DETAIL_FN bool is_private(const void*) { return false; }
  static ATOMSMITH_DETAIL_FN bool is_global(const void*) { return true; }
  static ATOMSMITH_DETAIL_FN bool is_shared(const void*) { return false; }

  template <int Index> using leaf = host::leaf<static_cast<instruction>(Index)>;

#ifdef ATOMSMITH_DETAIL_GNU_BUILTINS
  template <memory_order Order, thread_scope>
  static ATOMSMITH_DETAIL_FN void fence() {
    constexpr int order = builtin_order(Order);
    __atomic_thread_fence(order);
  }
  static ATOMSMITH_DETAIL_FN void compiler_fence() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
  static ATOMSMITH_DETAIL_FN void trap() { __builtin_trap(); }

  static ATOMSMITH_DETAIL_FN void sleep(unsigned nanoseconds) {
    // The scheduler cannot time anything shorter.
    if (nanoseconds > 4'000) {
      const struct ::timespec duration{static_cast<time_t>(nanoseconds / 1'000'000'000),
                                       static_cast<long>(nanoseconds % 1'000'000'000)};
      nanosleep(&duration, nullptr);
      return;
    }
    for (unsigned slept = 0; slept < nanoseconds; slept += 32) {
#  if ATOMSMITH_DETAIL_SINCE(x86_64) || defined(__i386__)
      __asm__ volatile("pause");
#  elif ATOMSMITH_DETAIL_SINCE(aarch64)
      __asm__ volatile("isb");
#  else
      // Not a signal fence, which clang turns into `sync` on POWER.
      __asm__ volatile("" : : : "memory");
#  endif
    }
  }
#else
  template <memory_order Order, thread_scope>
  static ATOMSMITH_DETAIL_FN void fence() {
    std::atomic_thread_fence(builtin_order(Order));
  }
  static ATOMSMITH_DETAIL_FN void compiler_fence() { std::atomic_signal_fence(std::memory_order_seq_cst); }
  static ATOMSMITH_DETAIL_FN void trap() { std::abort(); }

  static ATOMSMITH_DETAIL_FN void sleep(unsigned nanoseconds) {
    if (nanoseconds > 4'000) std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds));
    else std::this_thread::yield();
  }
#endif
};

}  // namespace atomsmith::detail::host
