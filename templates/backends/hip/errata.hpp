// Where AMD's GPUs, or clang's code for them, do not do what the rest of this back end assumes. Each entry names
// the fault and what is done about it. All were found by reading the assembly of clang 19 to 23.
//
// A chip is named only as an exception, so that generic targets and new members of a family get the workaround.
// Which instruction is right for which kind of memory is not here, but in the rows of the spec's table.
#pragma once

#include "../../plan/call.hpp"
#include "../../plan/numeric.hpp"

namespace atomsmith::detail::hip::errata {

/// Below `seq_cst`, clang 19 orders only the accesses to the atomic's own kind of memory (`one-as`).
/// Before clang 21, such an atomic is therefore a relaxed one between fences.
ATOMSMITH_DETAIL_CONSTEXPR bool orders_one_space(memory_order order) {
  return __clang_major__ < 21 && order != memory_order::seq_cst;
}

/// A release must wait for its `buffer_wbl2`. Before clang 23 that wait is dropped unless some other access
/// is still in flight (LLVM pull request 178316). Such a release is a fence and a wait of our own.
ATOMSMITH_DETAIL_CONSTEXPR bool loses_write_back_wait([[maybe_unused]] thread_scope scope) {
#if __clang_major__ >= 23 || !defined(__GFX9__)
  return false;
#elif defined(__gfx900__) || defined(__gfx902__) || defined(__gfx904__) || defined(__gfx906__) || \
    defined(__gfx908__) || defined(__gfx909__) || defined(__gfx90c__) || defined(__gfx9_generic__)
  return false;  // These have no such instruction.
#elif defined(__gfx90a__)
  return scope == thread_scope_system;
#else
  return !descends(scope, thread_scope_block);
#endif
}

/// At system scope, clang 20 turns a float add into a loop, and clang 21 a minimum or maximum, even in the GPU's
/// own memory. That is coherent within one GPU only, so there the instruction can have device scope.
template <class T> inline constexpr bool add_loops_at_system_scope = __clang_major__ == 20 && is_float<T>;
inline constexpr bool extremum_loops_at_system_scope = __clang_major__ == 21;

/// LLVM rewrites an update whose operand it knows. One that changes nothing becomes a load, which releases nothing
/// and need not see the latest value, or an `or`. Adding a negation becomes a `sub`. PCIe carries neither of those.
///
/// The zero that hides the operand is the same in all lanes, so they can still be merged cheaply.
template <class Bits>
ATOMSMITH_DETAIL_FN Bits hidden_operand(Bits operand) {
  bits_t<(sizeof(Bits) < 4 ? 4 : sizeof(Bits))> zero = 0;
#ifdef __AMDGPU__
  // The input is a constant, since at -O0 clang cannot bring a variable into a scalar register.
  __asm__("" : "=s"(zero) : "0"(decltype(zero){0}));
#endif
  return static_cast<Bits>(operand ^ zero);
}

/// LLVM merges the updates of a wavefront's lanes if it knows that they share an address. Floats then round as in
/// no serial order, which only a reduction may do. An operation that `Selects` one of its inputs stays exact, unless
/// the build flushes subnormals. A call that must not be merged gets an offset that could differ between lanes.
template <class Call, class T, bool Selects, class Bits>
ATOMSMITH_DETAIL_FN Bits* unmerged(Bits* cell) {
  bits32 zero = 0;
#ifdef __AMDGPU__
  if constexpr (is_float<T>) {
    // No macro tells whether subnormals are flushed, but the optimiser folds this test.
    const bool inexact = Selects ? to_bits(__builtin_canonicalizef(0x1p-149F)) == 0 : Call::form == form_id::fetch;
    if (inexact) __asm__("" : "+v"(zero));
  }
#endif
  return static_cast<Bits*>(static_cast<void*>(reinterpret_cast<bits8*>(cell) + zero));
}

/// clang 19 updates a loop's mask of finished lanes where their flag is computed, even if that is in an inner loop
/// (LLVM pull request 118081). A lane that left the inner loop early then takes another turn of the outer one.
ATOMSMITH_DETAIL_FN bool after_loop(bool flag) {
#if defined(__AMDGPU__) && __clang_major__ < 20
  bits32 word = flag ? 1 : 0;
  __asm__ volatile("" : "+v"(word));
  return word != 0;
#else
  return flag;
#endif
}

/// With `-mwavefrontsize64` on gfx10 and gfx11, `ds_bpermute` stays within each half of the wavefront (LLVM's
/// `supportsWaveWideBPermute`). A shuffle then fetches from the other half lane by lane.
#if defined(__GFX8__) || defined(__GFX9__) || defined(__GFX12__)
inline constexpr bool permutes_within_halves = false;
#else
inline constexpr bool permutes_within_halves = true;
#endif

/// The cycle counter of gfx11 has 20 bits, as has one of the two in gfx10.3. Only these bits of a difference count.
#if defined(__GFX8__) || defined(__GFX9__) || defined(__GFX12__)
inline constexpr bits32 cycle_mask = ~0U;
#else
inline constexpr bits32 cycle_mask = (1U << 20) - 1;
#endif

}  // namespace atomsmith::detail::hip::errata
