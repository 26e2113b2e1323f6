// Where NVIDIA's compilers do not do what the rest of this back end assumes. Each entry names the fault, the
// versions that were seen to have it, and what is done about it. A workaround stays on for every version, since
// the driver may compile the PTX again. Errata that change a route are in the spec's table. One that the
// host's code shares is at `aligned`, in base/bits.hpp.
#pragma once

#include "../../plan/call.hpp"
#include "lanes.hpp"

namespace atomsmith::detail::cuda::errata {

/// ptxas 12.9 and 13.0, from sm_90: a barrier, shuffle or vote first waits for the warp's other lanes, and that
/// wait is moved above earlier stores. A lane that unlocks then waits for the lanes that wait for its store.
/// The wait is never moved above this instruction, which triggers no event.
ATOMSMITH_DETAIL_FN void end_store() { asm volatile("pmevent.mask 0;" : : : "memory"); }

/// ptxas 12.9 and 13.0: a mask from `activemask` is taken to be the same in all lanes that run together, and only
/// one lane's copy is checked before a collective. But wherever lanes branch apart, others from another call or
/// round can join them. Some then pass the collective without their peers, which lose operands or hang. A mask
/// that seems to depend on the lane is checked in full.
ATOMSMITH_DETAIL_FN bits32 lasting(bits32 mask) { return mask | 1U << warp::self(); }

/// ptxas 12.9 and 13.0: it leaves its own yield out of some loops that poll. A lane that sleeps always lets the others
/// run.
ATOMSMITH_DETAIL_FN void give_way() { asm volatile("nanosleep.u32 0;" : : : "memory"); }

/// ptxas 12.9 and 13.0, from sm_90: an instruction that it turns into a loop loses its order, so fences must carry
/// that. They do on every target, since the PTX for an older one may be compiled for sm_90 later.
ATOMSMITH_DETAIL_CONSTEXPR bool loses_order(bool loops_in_shared, space_id space) {
  return loops_in_shared && space != space_id::global;
}

/// nvcc 12.9 and 13.0: a run of selections becomes a branch, with the shuffles between them copied into both of its
/// arms.
ATOMSMITH_DETAIL_FN bits32 select(bits32 condition, bits32 one, bits32 other) {
  bits32 chosen;
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; selp.b32 %0, %2, %3, p; }"
      : "=r"(chosen)
      : "r"(condition), "r"(one), "r"(other));
  return chosen;
}

/// Under nvcc, only ptxas knows that this is zero.
ATOMSMITH_DETAIL_FN int hidden_zero() {
  int zero = 0;
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
  asm("mov.u32 %0, 0;" : "=r"(zero));
#endif
  return zero;
}

/// nvcc 12.9 and 13.0: `__isGlobal` and its likes crash it, on a pointer that was last derived as a byte member. This
/// offset prevents that, and still lets the test fold.
ATOMSMITH_DETAIL_FN const void* testable(const void* address) {
  return static_cast<const int*>(address) + hidden_zero();
}

/// nvcc 12.9 and 13.0: `__isLocal` crashes it on an address from `map_shared_rank`, and replaces a shared one by null
/// where that is chosen at run time. This form never folds, so it comes after the tests for the other spaces.
ATOMSMITH_DETAIL_FN bool is_local(const void* address) {
  int local;
  asm("{ .reg .pred p; isspacep.local p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(local) : "l"(address));
  return local != 0;
}

#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__) || (defined(_OPENMP) && !defined(__CUDACC__))

ATOMSMITH_NO_EXEC_CHECK
template <class Collective, class... Operands>
ATOMSMITH_DETAIL_OUT_OF_LINE auto with_full_check(Collective collective, bits32 lanes, Operands... operands) {
  return collective(lanes, operands...);
}

/// ptxas 12.9 and 13.0, in relocatable code: a recursive function checks only one lane's copy of any mask. A
/// function that it calls checks them all. So a collective is a call, unless just its own lanes are running.
struct checked_warp : warp {
  using out_of_line = warp;

  static ATOMSMITH_DETAIL_FN mask ballot(mask lanes, bool vote) {
    return checked([](mask among, bool own) { return warp::ballot(among, own); }, lanes, vote);
  }
  static ATOMSMITH_DETAIL_FN bits32 shuffle(mask lanes, bits32 value, int from) {
    return checked([](mask among, bits32 own, int lane) { return warp::shuffle(among, own, lane); }, lanes, value,
                   from);
  }
  static ATOMSMITH_DETAIL_FN mask match(mask lanes, bits64 key) {
    return checked([](mask among, bits64 own) { return warp::match(among, own); }, lanes, key);
  }
  static ATOMSMITH_DETAIL_FN void sync(mask lanes) {
    checked([](mask among) { warp::sync(among); }, lanes);
  }
  template <class Op, class Type, class Warp = warp, class = decltype(Warp::fold(Op{}, Type{}, 0U, 0U))>
  static ATOMSMITH_DETAIL_FN bits32 fold(Op, Type, mask lanes, bits32 value) {
    return checked([](mask among, bits32 own) { return Warp::fold(Op{}, Type{}, among, own); }, lanes, value);
  }

 private:
  template <class Collective, class... Operands>
  static ATOMSMITH_DETAIL_FN auto checked(Collective collective, mask lanes, Operands... operands)
      -> decltype(collective(lanes, operands...)) {
    if (ATOMSMITH_DETAIL_LIKELY(lanes == ~mask{0} || lanes == active())) return collective(lanes, operands...);
    return errata::with_full_check(collective, lanes, operands...);
  }
};

#else

using checked_warp = warp;

#endif

}  // namespace atomsmith::detail::cuda::errata
