// The functions of CUDA that ../cuda calls, in clang's own terms. OpenMP declares few of them, and those need
// NVIDIA's libdevice. They stand in that folder's namespace, so they hide OpenMP's and clash with nobody's.
#pragma once

#include "../../base/bits.hpp"

namespace atomsmith::detail::cuda {

ATOMSMITH_DETAIL_FN bool __isGlobal(const void* address) { return __nvvm_isspacep_global(address); }
ATOMSMITH_DETAIL_FN bool __isShared(const void* address) { return __nvvm_isspacep_shared(address); }

// A cast would crash clang 19 where it knows that the address is in the other space, even in a branch never taken.
ATOMSMITH_DETAIL_FN size_t __cvta_generic_to_global(void* address) {
  size_t converted;
  __asm__("cvta.to.global.u64 %0, %1;" : "=l"(converted) : "l"(address));
  return converted;
}
ATOMSMITH_DETAIL_FN size_t __cvta_generic_to_shared(void* address) {
  size_t converted;
  __asm__("cvta.to.shared.u64 %0, %1;" : "=l"(converted) : "l"(address));
  return converted;
}

ATOMSMITH_DETAIL_FN float __fadd_rn(float a, float b) { return __nvvm_add_rn_f(a, b); }
ATOMSMITH_DETAIL_FN double __dadd_rn(double a, double b) { return __nvvm_add_rn_d(a, b); }
ATOMSMITH_DETAIL_FN float __fmul_rn(float a, float b) { return __nvvm_mul_rn_f(a, b); }
ATOMSMITH_DETAIL_FN double __dmul_rn(double a, double b) { return __nvvm_mul_rn_d(a, b); }

inline constexpr int last_lane = 31;

ATOMSMITH_DETAIL_FN bits32 __ballot_sync(bits32 lanes, bool vote) { return __nvvm_vote_ballot_sync(lanes, vote); }
ATOMSMITH_DETAIL_FN bits32 __shfl_sync(bits32 lanes, bits32 value, int from) {
  return static_cast<bits32>(__nvvm_shfl_sync_idx_i32(lanes, static_cast<int>(value), from, last_lane));
}
ATOMSMITH_DETAIL_FN bits32 __shfl_xor_sync(bits32 lanes, bits32 value, int distance) {
  return static_cast<bits32>(__nvvm_shfl_sync_bfly_i32(lanes, static_cast<int>(value), distance, last_lane));
}
ATOMSMITH_DETAIL_FN bits32 __match_any_sync(bits32 lanes, bits64 key) {
  return __nvvm_match_any_sync_i64(lanes, static_cast<long long>(key));
}
ATOMSMITH_DETAIL_FN void __syncwarp(bits32 lanes) { __nvvm_bar_warp_sync(lanes); }

ATOMSMITH_DETAIL_FN bits32 __brev(bits32 bits) { return __builtin_bitreverse32(bits); }
ATOMSMITH_DETAIL_FN int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(static_cast<bits32>(bits)); }
ATOMSMITH_DETAIL_FN int __popc(bits32 bits) { return __builtin_popcount(bits); }
ATOMSMITH_DETAIL_FN void __trap() { __builtin_trap(); }

}  // namespace atomsmith::detail::cuda
