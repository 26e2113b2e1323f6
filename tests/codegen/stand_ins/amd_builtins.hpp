// The `__builtin_amdgcn_*` functions that the HIP back end calls, for the host and for NVIDIA GPUs.
#pragma once

#ifdef __CUDA_ARCH__
#define STAND_IN __device__ inline
#else
#include <sched.h>
#define STAND_IN inline
#endif

namespace stand_in {

#ifdef __CUDA_ARCH__

constexpr unsigned lanes = 32;

STAND_IN unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
STAND_IN unsigned long long ballot(bool vote) { return __ballot_sync(__activemask(), vote); }
STAND_IN int read_lane(int from, int value) { return __shfl_sync(__activemask(), value, from); }
STAND_IN bool is_private(const void* address) { return __isLocal(address); }
STAND_IN bool is_shared(const void* address) { return __isShared(address); }
STAND_IN void sleep(unsigned units) { asm volatile("nanosleep.u32 %0;" : : "r"(32 * units)); }

template <int Order, char ScopeInitial>
STAND_IN void fence() {
  // The names are "", "agent", "workgroup", "wavefront" and "singlethread".
  if constexpr (ScopeInitial == '\0')
    __scoped_atomic_thread_fence(Order, __MEMORY_SCOPE_SYSTEM);
  else if constexpr (ScopeInitial == 'a')
    __scoped_atomic_thread_fence(Order, __MEMORY_SCOPE_DEVICE);
  else
    __scoped_atomic_thread_fence(Order, __MEMORY_SCOPE_WRKGRP);
}

#else

// Each thread is the only active lane of a wavefront, and they take the 64 positions in turn.
constexpr unsigned lanes = 64;

STAND_IN unsigned lane() {
  static unsigned threads = 0;
  thread_local const unsigned mine = __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) % lanes;
  return mine;
}
STAND_IN unsigned long long ballot(bool vote) { return vote ? 1ULL << lane() : 0; }
/// An inactive lane reads as zero.
STAND_IN int read_lane(int from, int value) { return static_cast<unsigned>(from) == lane() ? value : 0; }
STAND_IN bool is_private(const void*) { return false; }
STAND_IN bool is_shared(const void*) { return false; }

/// A short pause, and now and then a turn for the thread that is being waited for.
STAND_IN void sleep(unsigned) {
  thread_local unsigned calls = 0;
  if (++calls % 256 == 0) sched_yield();
}

template <int Order, char>
STAND_IN void fence() {
  __atomic_thread_fence(Order);
}

// On AMD a `seq_cst` load waits for earlier stores, as isa/amdgpu.py requires. On x86 the store would wait.
#define __scoped_atomic_load_n(address, order, scope)                                        \
  (__atomic_thread_fence((order) == __ATOMIC_SEQ_CST ? __ATOMIC_SEQ_CST : __ATOMIC_RELAXED), \
   __scoped_atomic_load_n(address, order, scope))

#endif

/// How many of the mask's 32 lanes, from `first` up, are below this one.
STAND_IN unsigned count_below(unsigned mask, unsigned first) {
  const unsigned long long below = (1ULL << lane()) - 1;
  return static_cast<unsigned>(__builtin_popcount(mask & static_cast<unsigned>(below >> first)));
}

template <class Bits, int Order, class T, class Change>
STAND_IN T modify(T* address, Change change) {
  Bits* const cell = reinterpret_cast<Bits*>(address);
  Bits old = __atomic_load_n(cell, __ATOMIC_RELAXED);
  while (true) {
    const Bits changed = __builtin_bit_cast(Bits, static_cast<T>(change(__builtin_bit_cast(T, old))));
    if (__atomic_compare_exchange_n(cell, &old, changed, false, Order, __ATOMIC_RELAXED)) break;
  }
  return __builtin_bit_cast(T, old);
}

template <int Order>
STAND_IN unsigned increment(unsigned* address, unsigned limit) {
  return modify<unsigned, Order>(address, [limit](unsigned old) { return old >= limit ? 0 : old + 1; });
}

template <int Order>
STAND_IN unsigned decrement(unsigned* address, unsigned limit) {
  return modify<unsigned, Order>(address,
                                 [limit](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

template <class Bits, class T>
STAND_IN T add(T* address, T operand) {
  return modify<Bits, __ATOMIC_RELAXED>(address, [operand](T old) { return old + operand; });
}

/// The sum of two bfloat16 values, rounded to the nearest even.
STAND_IN short add_bfloat(short left, short right) {
  const auto widen = [](short bits) { return __builtin_bit_cast(float, static_cast<unsigned>(bits) << 16); };
  const float sum = widen(left) + widen(right);
  const auto bits = __builtin_bit_cast(unsigned, sum);
  return static_cast<short>(sum != sum ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

template <class Pair>
STAND_IN Pair add_bfloats(Pair* address, Pair operand) {
  return modify<unsigned, __ATOMIC_RELAXED>(address, [operand](Pair old) {
    return Pair{add_bfloat(old.x, operand.x), add_bfloat(old.y, operand.y)};
  });
}

}  // namespace stand_in

#define __builtin_amdgcn_wavefrontsize() stand_in::lanes
#define __builtin_amdgcn_mbcnt_lo(mask, base) (stand_in::count_below(mask, 0) + (base))
#define __builtin_amdgcn_mbcnt_hi(mask, base) (stand_in::count_below(mask, 32) + (base))
#define __builtin_amdgcn_ballot_w64 stand_in::ballot
#define __builtin_amdgcn_ds_bpermute(byte, value) stand_in::read_lane((byte) / 4, value)
#define __builtin_amdgcn_readlane(value, from) stand_in::read_lane(from, value)
#define __builtin_amdgcn_is_private stand_in::is_private
#define __builtin_amdgcn_is_shared stand_in::is_shared
#define __builtin_amdgcn_fence(order, scope) stand_in::fence<order, (scope)[0]>()
#define __builtin_amdgcn_s_sleep stand_in::sleep
#define __builtin_amdgcn_wave_barrier() static_cast<void>(0)
#define __builtin_amdgcn_s_waitcnt(counters) static_cast<void>(counters)
#define __builtin_amdgcn_atomic_inc32(address, limit, order, scope) \
  (static_cast<void>(scope), stand_in::increment<order>(address, limit))
#define __builtin_amdgcn_atomic_dec32(address, limit, order, scope) \
  (static_cast<void>(scope), stand_in::decrement<order>(address, limit))
#define __builtin_amdgcn_global_atomic_fadd_f32 stand_in::add<unsigned>
#define __builtin_amdgcn_global_atomic_fadd_f64 stand_in::add<unsigned long long>
#define __builtin_amdgcn_global_atomic_fadd_v2f16 stand_in::add<unsigned>
#define __builtin_amdgcn_ds_atomic_fadd_v2f16 stand_in::add<unsigned>
#define __builtin_amdgcn_global_atomic_fadd_v2bf16 stand_in::add_bfloats
#define __builtin_amdgcn_ds_atomic_fadd_v2bf16 stand_in::add_bfloats

#ifdef __CUDA_ARCH__
#define STAND_IN_POSITION(on_gpu, on_host) on_gpu
#define __builtin_amdgcn_s_barrier() __syncthreads()
#else
#define STAND_IN_POSITION(on_gpu, on_host) on_host
#define __builtin_amdgcn_s_barrier() static_cast<void>(0)
#endif
#define __builtin_amdgcn_workitem_id_x() STAND_IN_POSITION(threadIdx.x, 0U)
#define __builtin_amdgcn_workgroup_id_x() STAND_IN_POSITION(blockIdx.x, 0U)
#define __builtin_amdgcn_workgroup_size_x() STAND_IN_POSITION(blockDim.x, 1U)
#define __builtin_amdgcn_grid_size_x() STAND_IN_POSITION(gridDim.x* blockDim.x, 1U)
#define __builtin_amdgcn_workitem_id_y() STAND_IN_POSITION(threadIdx.y, 0U)
#define __builtin_amdgcn_workgroup_id_y() STAND_IN_POSITION(blockIdx.y, 0U)
#define __builtin_amdgcn_workgroup_size_y() STAND_IN_POSITION(blockDim.y, 1U)
#define __builtin_amdgcn_grid_size_y() STAND_IN_POSITION(gridDim.y* blockDim.y, 1U)
#define __builtin_amdgcn_workitem_id_z() STAND_IN_POSITION(threadIdx.z, 0U)
#define __builtin_amdgcn_workgroup_id_z() STAND_IN_POSITION(blockIdx.z, 0U)
#define __builtin_amdgcn_workgroup_size_z() STAND_IN_POSITION(blockDim.z, 1U)
#define __builtin_amdgcn_grid_size_z() STAND_IN_POSITION(gridDim.z* blockDim.z, 1U)
