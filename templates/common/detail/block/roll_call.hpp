// Shares a block's work among the threads that are still there. Those that have returned count as arrived at a barrier,
// so work that went by the thread's number would silently be left undone.
#pragma once

#include "../warp/this_warp.hpp"
#include "counters.hpp"

namespace atomsmith::detail {

template <class Launch, class = void> inline constexpr bool counts_arrivals = false;
template <class Launch>
inline constexpr bool counts_arrivals<Launch, void_t<decltype(Launch::sync_block_and_count())>> = true;

/// A barrier for the block. It borrows a `word` of shared memory, which is as before when it returns.
template <class Launch = launch>
ATOMSMITH_DETAIL_FN crew roll_call(unsigned* word) {
  const crew everyone{Launch::thread(), Launch::threads()};
  if constexpr (counts_arrivals<Launch>) {
    if (ATOMSMITH_DETAIL_LIKELY(Launch::sync_block_and_count() == everyone.size)) return everyone;
  } else {
    Launch::sync_block();
  }
  const unsigned kept = ::atomsmith::load(word, order::relaxed, scope::block, space::shared);
  Launch::sync_block();
  const unsigned rank = detail::count_up(word, 1, scope::block, space::shared) - kept;
  Launch::sync_block();
  const unsigned size = ::atomsmith::load(word, order::relaxed, scope::block, space::shared) - kept;
  Launch::sync_block();
  if (rank == 0) ::atomsmith::store(word, kept, order::relaxed, scope::block, space::shared);
  Launch::sync_block();
  return size == everyone.size ? everyone : crew{rank, size};
}

}  // namespace atomsmith::detail
