// A function NAME, with the specifier ENTRY, whose code depends on the target.
#pragma once

#include <atomsmith/atomic.hpp>
struct alignas(16) pair {
  long first, second;
};
struct wide {
  long words[3];
};
ENTRY void NAME(pair* p, atomsmith::atomic<wide>* w, float* f) {
  atomsmith::store(p, atomsmith::atomic_ref<pair>(*p).load());
  w->exchange(w->load());
  atomsmith::fetch_max(f, atomsmith::fetch_mul(f, 2, atomsmith::memory_order_relaxed));
}
