// Attributes and builtins in the spelling of the compiler in use. No other common file names a compiler.
#pragma once

#if !defined(ATOMSMITH_HOST_DEVICE) && !defined(ATOMSMITH_FORCE_INLINE) && !defined(ATOMSMITH_FORCE_INLINE_GPU)
#  define ATOMSMITH_DETAIL_OWN_ATTRIBUTES
#endif

#include "../../macros.hpp"
#include "pass.hpp"

// nvcc also defines its name for a .cpp file, which it only hands to the host's compiler.
#if defined(__NVCC__) && defined(__CUDACC__)
#  define ATOMSMITH_DETAIL_NVCC
#endif

// Whose headers hold `__half` and its likes.
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#  define ATOMSMITH_DETAIL_VENDOR_HIP
#else
#  define ATOMSMITH_DETAIL_VENDOR_CUDA
#endif

#define ATOMSMITH_DETAIL_QUOTED(words) #words
#define ATOMSMITH_DETAIL_TEXT_OF(macro) ATOMSMITH_DETAIL_QUOTED(macro)

// Files with different target flags may be linked together, and the linker keeps one copy of each inline
// function. With the target in its symbol, each file keeps the copy that was built for it.
#if (defined(__GNUC__) || defined(__CUDACC_RTC__)) && \
    (defined(__CUDACC_DEBUG__) || !(defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)))
#  define ATOMSMITH_DETAIL_PER_TARGET __attribute__((abi_tag(ATOMSMITH_DETAIL_TEXT_OF(ATOMSMITH_DETAIL_TARGET))))
#  if defined(ATOMSMITH_DETAIL_NVCC) || defined(__CUDACC_RTC__)
// nvcc applies the tag of a class template's member template twice, and warns that one replaces the other.
#    pragma nv_diag_suppress 2648
#  endif
#else
#  define ATOMSMITH_DETAIL_PER_TARGET
#endif

// The layers between a call and its instruction must vanish, but a debug build can step through them. Under
// nvcc -G, inlining them would also take more registers than a block of 1,024 threads has. On AMD at -O0, it would
// take over 10 KB of stack for each call site.
#if defined(__CUDACC_DEBUG__) || (defined(__HIP_DEVICE_COMPILE__) && !defined(__OPTIMIZE__))
#  define ATOMSMITH_DETAIL_FN ATOMSMITH_DETAIL_PER_TARGET ATOMSMITH_HOST_DEVICE inline
#elif defined(ATOMSMITH_DETAIL_NVCC) && defined(__GNUC__) && defined(ATOMSMITH_DETAIL_OWN_ATTRIBUTES)
// Spelled out, since nvcc's nested macros would add a tenth to the time that the include takes.
#  define ATOMSMITH_DETAIL_FN ATOMSMITH_DETAIL_PER_TARGET __attribute__((host, device, always_inline)) inline
#  define ATOMSMITH_DETAIL_CONSTEXPR __attribute__((host, device)) constexpr
#elif defined(__OPTIMIZE__)
#  define ATOMSMITH_DETAIL_FN ATOMSMITH_DETAIL_PER_TARGET ATOMSMITH_HOST_DEVICE ATOMSMITH_FORCE_INLINE
#else
#  define ATOMSMITH_DETAIL_FN ATOMSMITH_DETAIL_PER_TARGET ATOMSMITH_HOST_DEVICE ATOMSMITH_FORCE_INLINE_GPU
#endif
#ifndef ATOMSMITH_DETAIL_CONSTEXPR
#  define ATOMSMITH_DETAIL_CONSTEXPR ATOMSMITH_HOST_DEVICE constexpr
#endif

// For a function that asks which lanes are running. It is inlined also under -G, since lanes from different call sites
// could meet in it.
#if defined(__CUDACC_DEBUG__)
#  define ATOMSMITH_DETAIL_AT_CALL_SITE ATOMSMITH_HOST_DEVICE ATOMSMITH_FORCE_INLINE
#else
#  define ATOMSMITH_DETAIL_AT_CALL_SITE ATOMSMITH_DETAIL_FN
#endif

// `ATOMSMITH_DETAIL_FN` for a short function of the host alone.
#ifdef __OPTIMIZE__
#  define ATOMSMITH_DETAIL_HOST_FN ATOMSMITH_DETAIL_PER_TARGET ATOMSMITH_FORCE_INLINE
#else
#  define ATOMSMITH_DETAIL_HOST_FN ATOMSMITH_DETAIL_PER_TARGET inline
#endif

// For a function that copies an object as bytes, to each of which nvcc -G gives a register. No kernel's own limit is
// below this one. Users' code must not be inlined there, since some instructions need more.
#if defined(__CUDACC_DEBUG__) && defined(__CUDA_ARCH__) && defined(__local_maxnreg__)
#  define ATOMSMITH_DETAIL_BYTEWISE __local_maxnreg__(24)
#else
#  define ATOMSMITH_DETAIL_BYTEWISE
#endif

// For a path that is seldom taken, so that all call sites of a file share one copy of it.
// In relocatable code ptxas gives such a function registers freely, and a block of 1,024 threads has only 64.
// The limit may not be above a calling kernel's own, which launch bounds can bring down to 32.
#if defined(__CUDA_ARCH__) && defined(__CUDACC_RDC__) && defined(__local_maxnreg__) && !defined(__clang__)
#  define ATOMSMITH_DETAIL_OUT_OF_LINE static ATOMSMITH_HOST_DEVICE ATOMSMITH_NO_INLINE __local_maxnreg__(32)
#else
#  define ATOMSMITH_DETAIL_OUT_OF_LINE static ATOMSMITH_HOST_DEVICE ATOMSMITH_NO_INLINE
#endif

// For a long path that is taken often. A call on an AMD GPU first waits for all accesses that are in flight.
#if defined(__CUDA_ARCH__) || defined(__NVPTX__)
#  define ATOMSMITH_DETAIL_OUT_OF_LINE_IF_CHEAP ATOMSMITH_DETAIL_OUT_OF_LINE
#else
#  define ATOMSMITH_DETAIL_OUT_OF_LINE_IF_CHEAP ATOMSMITH_DETAIL_FN
#endif

// For a function whose static variable all the shared libraries of a process must share, whatever they hide by default.
#if defined(__GNUC__) && !defined(_WIN32) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#  define ATOMSMITH_DETAIL_PROCESS_WIDE __attribute__((visibility("default")))
#else
#  define ATOMSMITH_DETAIL_PROCESS_WIDE
#endif

// clang leaves a long lambda as a call, which costs the whole kernel a stack frame.
#if defined(__clang__) && !defined(ATOMSMITH_DETAIL_NVCC) && (defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__))
#  define ATOMSMITH_DETAIL_INLINED __attribute__((always_inline))
#else
#  define ATOMSMITH_DETAIL_INLINED
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#  define ATOMSMITH_DETAIL_ROLLED _Pragma("unroll 1")
#else
#  define ATOMSMITH_DETAIL_ROLLED
#endif

// clang warns of a loop that it was asked to unroll and could not. On a CPU, nothing needs it to.
#if defined(__clang__) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && \
    !(defined(_OPENMP) && (defined(__NVPTX__) || defined(__AMDGCN__)))
#  define ATOMSMITH_DETAIL_UNROLLED
#else
#  define ATOMSMITH_DETAIL_UNROLLED ATOMSMITH_UNROLL
#endif

// Keeps a long or rare path out of the way of the one that does not need it.
#if defined(__CUDA_ARCH__) || defined(__GNUC__)
#  define ATOMSMITH_DETAIL_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#else
#  define ATOMSMITH_DETAIL_LIKELY(condition) (condition)
#endif

#if defined(ATOMSMITH_DETAIL_NVCC) && defined(__CUDA_ARCH__)
#  define ATOMSMITH_DETAIL_LEADING_ZEROS(word) __clzll(static_cast<long long>(word))
#elif defined(__GNUC__)
#  define ATOMSMITH_DETAIL_LEADING_ZEROS(word) __builtin_clzll(word)
#endif

#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
#  define ATOMSMITH_DETAIL_PREFETCH(address, for_writing) __builtin_prefetch(address, for_writing)
#else
#  define ATOMSMITH_DETAIL_PREFETCH(address, for_writing) static_cast<void>(address)
#endif

#if defined(__clang__) && defined(_OPENMP) && !defined(__CUDACC__) && !defined(__CUDA__) && !defined(__HIP__)
#  define ATOMSMITH_DETAIL_CLANG_OPENMP
// What stands between these two is on OpenMP's devices as well.
#  define ATOMSMITH_DETAIL_BEGIN_CONSTANTS _Pragma("omp begin declare target")
#  define ATOMSMITH_DETAIL_END_CONSTANTS _Pragma("omp end declare target")
#else
#  define ATOMSMITH_DETAIL_BEGIN_CONSTANTS
#  define ATOMSMITH_DETAIL_END_CONSTANTS
#endif

// clang warns of every other constant that a `declare target` function reads, though only its value is used.
// It would also warn of a program that says `struct atomic`, as ISO C++ does, where these headers say `class`.
#if defined(__clang__) && !defined(ATOMSMITH_DETAIL_NVCC)
#  define ATOMSMITH_DETAIL_PUSH_WARNINGS \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wopenmp-target\"") \
        _Pragma("clang diagnostic ignored \"-Wmismatched-tags\"")
#  define ATOMSMITH_DETAIL_POP_WARNINGS _Pragma("clang diagnostic pop")
#else
#  define ATOMSMITH_DETAIL_PUSH_WARNINGS
#  define ATOMSMITH_DETAIL_POP_WARNINGS
#endif

// Device code can take a constant by reference only if the constant lives on the device. OpenMP would look each
// one up when the program starts, unless it is `static`.
#if defined(__CUDA_ARCH__) && (defined(ATOMSMITH_DETAIL_NVCC) || defined(__CUDACC_RTC__))
#  define ATOMSMITH_DETAIL_CONSTANT [[maybe_unused]] static __device__ constexpr
#elif defined(ATOMSMITH_DETAIL_CLANG_OPENMP)
#  define ATOMSMITH_DETAIL_CONSTANT [[maybe_unused]] static constexpr
#else
#  define ATOMSMITH_DETAIL_CONSTANT inline constexpr
#endif

// Declares a function that is never defined. A call fails only if its code is emitted, with the
// function's name as the message; a `static_assert` would also fire in the passes for other targets.
#if (defined(__clang__) || defined(__GNUC__)) && !defined(ATOMSMITH_DETAIL_NVCC) && !defined(__CUDACC_RTC__)
#  define ATOMSMITH_DETAIL_ERROR(name) ATOMSMITH_DETAIL_ERROR_WITH_TEXT(name)
#  define ATOMSMITH_DETAIL_ERROR_WITH_TEXT(name) \
    extern "C" ATOMSMITH_HOST_DEVICE __attribute__((error(#name))) void name()
#else
#  define ATOMSMITH_DETAIL_ERROR(name) extern "C" ATOMSMITH_HOST_DEVICE void name()
#endif

// A build of PTX alone runs no ptxas to miss that function. Before sm_70, nvcc's own code generator refuses a
// `match`, and reports its position, which can carry the message.
#if defined(ATOMSMITH_DETAIL_NVCC) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700 && \
    defined(ATOMSMITH_DETAIL_NO_TARGET)
#  define ATOMSMITH_DETAIL_STOP_OLD_PTX() ::atomsmith::detail::stop_old_ptx()
extern "C" __device__ unsigned __match32_any_sync(unsigned, unsigned);
namespace atomsmith::detail {
// clang-format off
#line 1 ATOMSMITH_DETAIL_TEXT_OF(ATOMSMITH_DETAIL_NO_TARGET)
__device__ inline void stop_old_ptx() { asm volatile("" : : "r"(__match32_any_sync(1, 1))); }
#line resume
// clang-format on
}  // namespace atomsmith::detail
#else
#  define ATOMSMITH_DETAIL_STOP_OLD_PTX()
#endif

#if defined(__SIZEOF_INT128__) && (!defined(__CUDACC_RTC__) || defined(__CUDACC_RTC_INT128__))
#  define ATOMSMITH_DETAIL_INT128
#endif

#if defined(ATOMSMITH_DETAIL_NVCC) || defined(__CUDACC_RTC__)
#  define ATOMSMITH_DETAIL_MEMCPY ::memcpy
#elif defined(__GNUC__) || defined(__clang__)
#  define ATOMSMITH_DETAIL_MEMCPY ::__builtin_memcpy
#else
#  include <cstring>
#  define ATOMSMITH_DETAIL_MEMCPY ::std::memcpy
#endif

// For a type through which bytes change their type. Where two temporaries share a stack slot, GCC 12.2 drops a copy
// that leaves the slot as it was, and then lets a read as one type overtake the write as another.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#  define ATOMSMITH_DETAIL_MAY_ALIAS __attribute__((may_alias))
#else
#  define ATOMSMITH_DETAIL_MAY_ALIAS
#endif

// On a GPU, OpenMP moves a variable to the heap if any function returns its address, as `address_of` does.
#ifdef ATOMSMITH_DETAIL_CLANG_OPENMP
#  define ATOMSMITH_DETAIL_ADDRESS_OF __builtin_addressof
#else
#  define ATOMSMITH_DETAIL_ADDRESS_OF detail::address_of
#endif

#ifdef __CUDA_ARCH__
#  define ATOMSMITH_DETAIL_ASSUME_ALIGNED(address, alignment) __builtin_assume_aligned(address, alignment)
#else
#  define ATOMSMITH_DETAIL_ASSUME_ALIGNED(address, alignment) (address)
#endif

// Two ways to find a type's padding. GCC 11 and clang 23 have the first, and clang 15 the second.
// nvcc has neither, but leaves the first to GCC in its pass for the host.
#if defined(ATOMSMITH_DETAIL_NVCC) && !defined(__CUDA_ARCH__) && defined(__GNUC__) && !defined(__clang__)
#  if __GNUC__ >= 11
#    define ATOMSMITH_DETAIL_CLEAR_PADDING
#  endif
#elif defined(__has_builtin) && !defined(ATOMSMITH_DETAIL_NVCC) && !defined(__CUDACC_RTC__)
#  if __has_builtin(__builtin_clear_padding)
#    define ATOMSMITH_DETAIL_CLEAR_PADDING
#  endif
#  if __has_builtin(__builtin_dump_struct) && __clang_major__ >= 15
#    define ATOMSMITH_DETAIL_DUMP_STRUCT
#  endif
#endif

// Whether a constant expression shows where padding is. To GCC, a byte that holds a bit-field can look the same.
#if defined(__clang__) || defined(__CUDA_ARCH__)
#  define ATOMSMITH_DETAIL_CONSTANT_PADDING
#endif

// A function's signature with its one template argument, and what follows that argument.
#if defined(_MSC_VER) && !defined(__clang__)
#  define ATOMSMITH_DETAIL_SIGNATURE __FUNCSIG__
#  define ATOMSMITH_DETAIL_SIGNATURE_END ">(const char *)"
#else
#  define ATOMSMITH_DETAIL_SIGNATURE __PRETTY_FUNCTION__
#  define ATOMSMITH_DETAIL_SIGNATURE_END "]"
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__) || \
    (defined(_OPENMP) && !defined(__CUDA__) && !defined(__HIP__) && (defined(__NVPTX__) || defined(__AMDGCN__)))
#  define ATOMSMITH_DETAIL_NO_LONG_DOUBLE
#endif

// SPIR-V has no 128-bit integer, though its compiler accepts the name for the host's sake.
#ifdef __SYCL_DEVICE_ONLY__
#  define ATOMSMITH_DETAIL_INT128_IS_HOST_ONLY
#endif

// DPC++ 2025.3 recognises a saturating unsigned add by its constant limit, and then makes x + 0 that limit in SPIR-V.
#ifdef __SYCL_DEVICE_ONLY__
#  define ATOMSMITH_DETAIL_MISCOMPILES_SATURATION
#endif

// How many bytes of a `long double` hold its value. x87's format leaves the rest unused.
#if defined(__LDBL_MANT_DIG__) && __LDBL_MANT_DIG__ == 64
#  define ATOMSMITH_DETAIL_LONG_DOUBLE_BYTES 10
#else
#  define ATOMSMITH_DETAIL_LONG_DOUBLE_BYTES sizeof(long double)
#endif

#if defined(__CUDACC_RTC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1203
#  define ATOMSMITH_DETAIL_TRUE_ADDRESS(T, object) \
    reinterpret_cast<T*>(&const_cast<char&>(reinterpret_cast<const volatile char&>(object)))
#else
#  define ATOMSMITH_DETAIL_TRUE_ADDRESS(T, object) __builtin_addressof(object)
#endif

// GCC takes an object's bytes to be undefined when its constructor starts, even if value-initialisation has just
// cleared them. Under nvcc, a constructor that did anything about that would bar the object from `__device__` and
// `__shared__`.
#if defined(__GNUC__) && !defined(__clang__) && !defined(ATOMSMITH_DETAIL_NVCC) && !defined(__CUDACC_RTC__)
#  define ATOMSMITH_DETAIL_FORGETS_ZEROS true
#else
#  define ATOMSMITH_DETAIL_FORGETS_ZEROS false
#endif

// The run-time compilers declare the types of <stdint.h> themselves, in ways that clash with the header.
#if !defined(__CUDACC_RTC__) && !defined(__HIPCC_RTC__)
#  if __has_include(<stdint.h>)
#    define ATOMSMITH_DETAIL_STDINT
#  endif
#endif

// NVRTC has neither <stddef.h> nor the builtin.
#ifdef __CUDACC_RTC__
#  define ATOMSMITH_DETAIL_OFFSET_OF(type, member) (::atomsmith::detail::size_t)__INTADDR__(&((type*)0)->member)
#else
#  define ATOMSMITH_DETAIL_OFFSET_OF __builtin_offsetof
#endif

// For a function around the C++ of a spec. In a function for both sides, nvcc drops a call to a host function
// and all that follows it, with a warning that a system header does not even show. Here it is an error.
#if defined(ATOMSMITH_DETAIL_NVCC) && defined(__CUDA_ARCH__) && defined(ATOMSMITH_DETAIL_HAS_CUDA)
#  define ATOMSMITH_DETAIL_SPEC_FN __device__ __forceinline__
#else
#  define ATOMSMITH_DETAIL_SPEC_FN ATOMSMITH_DETAIL_FN
#endif
