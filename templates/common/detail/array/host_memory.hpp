// Scratch memory on a CPU.
#pragma once

#include <cstdlib>

#ifdef __linux__
#  include <sys/mman.h>
#endif

#include "../base/bits.hpp"

namespace atomsmith::detail::scatter {

/// As `malloc`. A large block is fresh from the system, and faulting it in by small pages would take as long as the
/// call's own work. So it asks for huge ones.
ATOMSMITH_DETAIL_HOST_FN void* allocate_on_host(size_t bytes) {
  void* const memory = ::std::malloc(bytes);
#ifdef MADV_HUGEPAGE
  constexpr size_t huge_page = size_t{2} * 1024 * 1024;
  if (memory != nullptr && bytes >= 2 * huge_page) {
    const size_t skipped = (0 - reinterpret_cast<size_t>(memory)) % huge_page;
    ::madvise(static_cast<bits8*>(memory) + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

}  // namespace atomsmith::detail::scatter
