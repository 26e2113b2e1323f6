// Orders, scopes and address spaces as clang's builtins take them. LLVM's "User Guide for AMDGPU
// Backend" gives, under "Memory Model", the instructions that each becomes.
#pragma once

#include "errata.hpp"
#include "spellings.hpp"

// The plan picks an instruction only where it is right for the memory at hand, so clang need not guess,
// and `-munsafe-fp-atomics` and its successors change nothing.
#if __has_cpp_attribute(clang::atomic)
#  define ATOMSMITH_DETAIL_AS_PLANNED [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]]
#else
#  define ATOMSMITH_DETAIL_AS_PLANNED
#endif

namespace atomsmith::detail::hip {

template <memory_order Order, thread_scope Scope>
ATOMSMITH_DETAIL_FN void builtin_fence() {
  if constexpr (Order != memory_order::relaxed) {
    // clang checks this builtin before instantiation, and fails, unless an argument's type is dependent.
    constexpr choose_t<Order == memory_order::seq_cst, int, int> order = builtin_order(Order);
    constexpr const char* scope_name = scope_in_llvm(Scope).name;
    __builtin_amdgcn_fence(order, scope_name);
    constexpr int vmcnt_zero = 0x0F70;
    if constexpr (releases(Order) && errata::loses_write_back_wait(Scope)) __builtin_amdgcn_s_waitcnt(vmcnt_zero);
  }
}

/// Leaves a call's order to its builtin where that works, and otherwise puts fences around a relaxed one.
/// The guide gives both the same instructions, and `seq_cst` those of `acq_rel` for all but a load.
template <class Call, access Kind, bool AlwaysRelaxed, bool LoopsAtSystemScope = false>
struct ordering {
  static constexpr bool release = releases(Call::order) && Kind != access::read;
  static constexpr bool acquire = acquires(Call::order) && Kind != access::write;
  // Only one block can see shared memory.
  static constexpr thread_scope scope =
      Call::space == space_id::shared && descends(thread_scope_block, Call::scope) ? thread_scope_block : Call::scope;
  static constexpr bool narrowed =
      LoopsAtSystemScope && Call::space == space_id::device_memory && scope == thread_scope_system;
  static constexpr bool by_fences = AlwaysRelaxed || narrowed || errata::orders_one_space(Call::order) ||
                                    (release && errata::loses_write_back_wait(scope));
  static constexpr memory_order own = by_fences ? memory_order::relaxed : Call::order;
  static constexpr thread_scope own_scope = narrowed ? thread_scope_device : Call::scope;

  static ATOMSMITH_DETAIL_FN void before() {
    if constexpr (by_fences && release) builtin_fence<memory_order::release, scope>();
  }
  static ATOMSMITH_DETAIL_FN void after() {
    if constexpr (by_fences && acquire) builtin_fence<memory_order::acquire, scope>();
    // A later `seq_cst` load waits for this store, provided that the compiler leaves it first.
    else if constexpr (by_fences && Call::order == memory_order::seq_cst) __atomic_signal_fence(__ATOMIC_SEQ_CST);
  }
};

template <class Element> using packed = Element __attribute__((ext_vector_type(2)));

/// A generic address as the builtins take it. Only HIP converts one by itself.
template <class T>
ATOMSMITH_DETAIL_FN auto flat(T* address) {
#if defined(__AMDGPU__) && !defined(__HIP__)
  return (__attribute__((address_space(0))) T*)address;
#else
  return address;
#endif
}

/// A promised space selects the `global_` or `ds_` instruction in place of the `flat_` one.
template <space_id Space, class T>
ATOMSMITH_DETAIL_FN auto in_space(void* address) {
#ifdef __AMDGPU__
  if constexpr (Space == space_id::shared) return (__attribute__((address_space(3))) T*)address;
  else if constexpr (Space != space_id::generic) return (__attribute__((address_space(1))) T*)address;
  else
#endif
    return static_cast<T*>(address);
}

}  // namespace atomsmith::detail::hip
