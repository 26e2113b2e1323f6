// The primitives of SYCL's devices. ../contract.hpp says what each must do.
#pragma once

#include "../contract.hpp"
#include "../refusals.hpp"
#include "instructions.hpp"
#include "lanes.hpp"
#include "launch.hpp"

// The translator to SPIR-V turns a call of such a name into the instruction.
[[gnu::const]] SYCL_EXTERNAL float __spirv_FAdd(float, float) noexcept;
[[gnu::const]] SYCL_EXTERNAL float __spirv_FMul(float, float) noexcept;
[[gnu::const]] SYCL_EXTERNAL double __spirv_FAdd(double, double) noexcept;
[[gnu::const]] SYCL_EXTERNAL double __spirv_FMul(double, double) noexcept;
[[gnu::const]] SYCL_EXTERNAL unsigned __spirv_GenericPtrMemSemantics(const void*) noexcept;

namespace atomsmith::detail::sycl {

/// icpx has fast math on by default, but cannot rewrite these calls. Volatile variables would hide the values too, but
/// Intel's runtime for CPUs then takes ten times as long to compile a kernel.
struct arithmetic : portable_arithmetic<> {
  template <class Float>
  static ATOMSMITH_DETAIL_FN Float sum(Float a, Float b) {
#pragma clang fp reassociate(off) contract(off)
    return __spirv_FAdd(a, b);
  }
  template <class Float>
  static ATOMSMITH_DETAIL_FN Float product(Float a, Float b) {
#pragma clang fp reassociate(off) contract(off)
    return __spirv_FMul(a, b);
  }
};

struct backend : optional_parts, refusals {
  using arithmetic = sycl::arithmetic;
  using lanes = sycl::lanes;
  using launch = sycl::launch;

  static constexpr unsigned longest_sleep = 16'000;

  static ATOMSMITH_DETAIL_FN bool is_global(const void* address) {
    return has_one_memory() || lies_in<space::global_space>(address);
  }
  static ATOMSMITH_DETAIL_FN bool is_shared(const void* address) {
    return !is_global(address) && lies_in<space::local_space>(address);
  }
  static ATOMSMITH_DETAIL_FN bool is_private(const void* address) {
    return !is_global(address) && lies_in<space::private_space>(address);
  }

  /// Intel's runtime for CPUs errs in arithmetic on a private variable's address: it reaches another work-item's, or
  /// hangs.
  template <class T>
  static ATOMSMITH_DETAIL_FN T* opaque(T* address) {
    if (!has_one_memory()) return address;
    T* volatile hidden = address;
    return hidden;
  }

  static constexpr bool collectives_are_cheap = false;
  static constexpr bool numbers_warps = true;
  static ATOMSMITH_DETAIL_FN size_t warp_number() { return warp_in_grid<sycl::launch>(); }

  template <int Index> using leaf = sycl::leaf<static_cast<instruction>(Index)>;

  template <memory_order Order, thread_scope Scope>
  static ATOMSMITH_DETAIL_FN void fence() {
    constexpr auto scope = sycl_scope(Scope);
    if constexpr (Order != memory_order::relaxed) ::sycl::atomic_fence(sycl_order(Order), scope);
  }
  static ATOMSMITH_DETAIL_FN void compiler_fence() {
    ::sycl::atomic_fence(::sycl::memory_order::seq_cst, ::sycl::memory_scope::work_item);
  }

  /// SYCL has no sleep and no clock. No processor finishes a turn of this loop in half a nanosecond.
  static ATOMSMITH_DETAIL_FN void sleep(unsigned nanoseconds) {
    volatile bits32 kept = nanoseconds;
    bits32 chain = kept;
    for (unsigned slept = 0; slept < nanoseconds; ++slept) chain = (chain * chain + 1) * chain;
    kept = chain;
  }

  static ATOMSMITH_DETAIL_FN void report(const char* rule) { __assert_fail(rule, __FILE__, __LINE__, "atomsmith"); }
  /// DPC++ drops `__builtin_trap`.
  static ATOMSMITH_DETAIL_FN void trap() { report("an atomic object is aligned, and has a lock if it needs one"); }

 private:
  using space = ::sycl::access::address_space;

  /// Intel's runtime for CPUs says that even a local address is global. It folds this test, but keeps those of
  /// `lies_in`, which would slow each update down by half.
  static ATOMSMITH_DETAIL_FN bool has_one_memory() {
    const auto* const local = reinterpret_cast<__attribute__((opencl_local)) const char*>(size_t{64});
    return (__spirv_GenericPtrMemSemantics(local) & __spv::MemorySemanticsMask::WorkgroupMemory) == 0;
  }

  template <space Space>
  static ATOMSMITH_DETAIL_FN bool lies_in(const void* address) {
    return ::sycl::address_space_cast<Space, ::sycl::access::decorated::yes>(static_cast<const char*>(address)) !=
           nullptr;
  }
};

}  // namespace atomsmith::detail::sycl
