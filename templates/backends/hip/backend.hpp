// The primitives of AMD GPUs. ../contract.hpp says what each must do.
#pragma once

#include "../contract.hpp"
#include "../refusals.hpp"
#include "arithmetic.hpp"
#include "instructions.hpp"
#include "lanes.hpp"
#include "launch.hpp"

namespace atomsmith::detail::hip {

struct backend : optional_parts, refusals {
  using arithmetic = hip::arithmetic;
  using lanes = wavefront;
  using launch = hip::launch;

  static constexpr unsigned longest_sleep = 16'000;
  static constexpr bool counts_cycles = true;
  static constexpr bits32 cycle_mask = errata::cycle_mask;

  static ATOMSMITH_DETAIL_FN bool is_private(const void* address) { return __builtin_amdgcn_is_private(flat(address)); }
  static ATOMSMITH_DETAIL_FN bool is_shared(const void* address) { return __builtin_amdgcn_is_shared(flat(address)); }
  static ATOMSMITH_DETAIL_FN bool is_global(const void* address) { return !is_shared(address) && !is_private(address); }

  static constexpr bool collectives_are_cheap = false;

  template <class Lanes>
  static ATOMSMITH_DETAIL_FN bits32 broadcast(bits64, bits32 value, int from) {
    return wavefront::read(value, from);
  }
  template <class Lanes>
  static ATOMSMITH_DETAIL_FN bits32 shuffle_across(bits64, bits32 value, int distance) {
    return wavefront::across(value, distance);
  }

  static constexpr bool numbers_warps = true;
  static ATOMSMITH_DETAIL_FN size_t warp_number() { return warp_in_grid<hip::launch>(); }

  static ATOMSMITH_DETAIL_FN bool after_loop(bool flag) { return errata::after_loop(flag); }

  template <int Index> using leaf = hip::leaf<static_cast<instruction>(Index)>;

  template <memory_order Order, thread_scope Scope>
  static ATOMSMITH_DETAIL_FN void fence() {
    builtin_fence<Order, Scope>();
  }
  static ATOMSMITH_DETAIL_FN void compiler_fence() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

  // `s_sleep` takes a constant, in units of 64 cycles.
  static ATOMSMITH_DETAIL_FN void sleep(unsigned nanoseconds) {
    for (unsigned slept = 0; slept < nanoseconds; slept += 64) __builtin_amdgcn_s_sleep(2);
  }
  static ATOMSMITH_DETAIL_FN bits32 cycles() { return static_cast<bits32>(__builtin_readcyclecounter()); }
  static ATOMSMITH_DETAIL_FN void trap() { __builtin_trap(); }
};

}  // namespace atomsmith::detail::hip
