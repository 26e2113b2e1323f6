// The primitives of NVIDIA GPUs. ../contract.hpp says what each must do.
#pragma once

#include "../contract.hpp"
#include "../refusals.hpp"
#include "addresses.hpp"
#include "arithmetic.hpp"
#include "errata.hpp"
#include "host_functions.hpp"
#include "instructions.hpp"
#include "launch.hpp"

namespace atomsmith::detail::cuda {

struct backend : address_tests, refusals {
  using arithmetic = cuda::arithmetic;
  using lanes = errata::checked_warp;
  using launch = cuda::launch;

  struct clock {
    static ATOMSMITH_DETAIL_FN bits64 nanoseconds() {
      bits64 now;
      asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
      return now;
    }
  };

  static constexpr bool lanes_are_independent = true;
  // ptxas keeps a generic instruction generic even when it knows the address, and has no generic `red`.
  static constexpr bool sorts_addresses = true;
  // The axioms of the PTX memory model hold for races between accesses of one size.
  static constexpr bool tolerates_narrow_reads = true;
  static constexpr bool always_flushes = true;
  static constexpr bool counts_cycles = true;
  static constexpr unsigned longest_sleep = 16'000;

  template <int Index> using leaf = cuda::leaf<static_cast<instruction>(Index)>;

  static ATOMSMITH_DETAIL_FN bits32 lasting(bits32 mask) { return errata::lasting(mask); }

  static ATOMSMITH_DETAIL_FN bits32 select(bits32 condition, bits32 one, bits32 other) {
    return errata::select(condition, one, other);
  }

  template <class Lanes>
  static ATOMSMITH_DETAIL_FN bits32 shuffle_across(bits32 all, bits32 value, int distance) {
    return __shfl_xor_sync(all, value, distance);
  }

  template <class T, class Function>
  static ATOMSMITH_DETAIL_FN void require_callable() {
    require_device_function<T, Function>();
  }

  template <memory_order Order, thread_scope Scope>
  static ATOMSMITH_DETAIL_FN void fence() {
    ptx_fence<Order, Scope>();
  }
  static ATOMSMITH_DETAIL_FN void compiler_fence() { asm volatile("" : : : "memory"); }

  static ATOMSMITH_DETAIL_FN void sleep(unsigned nanoseconds) {
    asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
  }
  static ATOMSMITH_DETAIL_FN void give_way() { errata::give_way(); }
  static ATOMSMITH_DETAIL_FN bits32 cycles() {
    bits32 now;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(now));
    return now;
  }
  static ATOMSMITH_DETAIL_FN void trap() { __trap(); }
};

}  // namespace atomsmith::detail::cuda
