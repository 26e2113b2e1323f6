// Each kernel takes a lock that lanes of one warp share, unlocks, and then reaches a collective.
#include "../probe.hpp"

#include <atomsmith/sync.hpp>

using mutex = as::mutex<as::thread_scope_device>;

template <class Word>
DEVICE void spin(Word* word) {
  while (as::exchange(word, 1, as::order::acquire) != 0) {
  }
}

KERNEL mutex_then_barrier(mutex* locks, unsigned* totals) {
  locks[threadIdx.x / 11].lock();
  ++totals[threadIdx.x / 11];
  locks[threadIdx.x / 11].unlock();
  __syncthreads();
}

KERNEL flag_then_shuffle(as::atomic_flag* flags, unsigned* totals) {
  while (flags[threadIdx.x / 11].test_and_set(as::order::acquire)) {
  }
  const unsigned seen = ++totals[threadIdx.x / 11];
  flags[threadIdx.x / 11].clear(as::order::release);
  totals[32 + threadIdx.x] = __shfl_sync(~0U, seen, 3);
}

KERNEL store_then_vote(long long* words, unsigned* totals) {
  spin(words + threadIdx.x / 11);
  const unsigned seen = ++totals[threadIdx.x / 11];
  as::store(words + threadIdx.x / 11, 0, as::order::release, as::scope::device);
  totals[32 + threadIdx.x] = __ballot_sync(~0U, seen > 1);
}

KERNEL relaxed_store_then_barrier(unsigned* words, unsigned* totals) {
  spin(words + threadIdx.x / 11);
  ++totals[threadIdx.x / 11];
  as::fence(as::order::release);
  as::store(words + threadIdx.x / 11, 0, as::order::relaxed);
  __syncthreads();
}

KERNEL reduction_then_barrier(unsigned* words, unsigned* totals) {
  spin(words + threadIdx.x / 11);
  ++totals[threadIdx.x / 11];
  as::store_and(words + threadIdx.x / 11, 0, as::order::release);
  __syncthreads();
}

KERNEL shared_store_then_barrier(unsigned* totals) {
  __shared__ unsigned words[32];
  spin(words + threadIdx.x / 11);
  ++totals[threadIdx.x / 11];
  as::store(words + threadIdx.x / 11, 0, as::order::release, as::scope::block);
  __syncthreads();
}
