// Where a generic address points.
#pragma once

#include "../contract.hpp"
#include "errata.hpp"

namespace atomsmith::detail::cuda {

#if (defined(__NVCC__) || defined(__CUDACC_RTC__)) && !defined(__CUDACC_DEBUG__)

/// `shared` itself if nvcc knows it, and otherwise a test of a null address. To nvcc, null belongs to every space,
/// and only ptxas knows that the null one is always chosen.
ATOMSMITH_DETAIL_FN bool folded_or_null(bool shared) {
  const void* const address = shared ? __cvta_shared_to_generic(16) : __cvta_global_to_generic(16);
  return __isShared(errata::hidden_zero() != 0 ? address : nullptr);
}

/// nvcc has no `__builtin_constant_p` for device code. Unless nvcc folds them, these are one test, and ptxas folds
/// that. Only speed and size depend on the answer.
ATOMSMITH_DETAIL_FN bool is_folded(bool test) { return folded_or_null(test) != folded_or_null(!test); }

#else

ATOMSMITH_DETAIL_FN bool is_folded(bool) { return true; }

#endif

struct address_tests : optional_parts {
  static ATOMSMITH_DETAIL_FN bool is_global(const void* address) { return __isGlobal(errata::testable(address)); }
  static ATOMSMITH_DETAIL_FN bool is_shared(const void* address) { return __isShared(errata::testable(address)); }
  static ATOMSMITH_DETAIL_FN bool knows_space(const void* address) { return is_folded(is_shared(address)); }
  static ATOMSMITH_DETAIL_FN bool is_private(const void* address) { return errata::is_local(address); }
};

}  // namespace atomsmith::detail::cuda
