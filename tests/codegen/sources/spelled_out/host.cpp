// The probes of the hosts.
#include "everywhere.hpp"

struct alignas(16) pair {
  long first, second;
};
PROBE pair wide(as::atomic<pair>* p, pair v) {
  p->store(v);
  p->compare_exchange_strong(v, p->load());
  return p->exchange(v);
}
struct large {
  long words[4];
};
PROBE long locked(as::atomic<large>* p) { return p->load().words[3]; }
#if defined(__AVX__) || defined(ATOMSMITH_HAVE_AARCH64_LSE2)
PROBE __int128 poll_wide(const __int128* p) { return as::load(p, RELAXED); }
#endif
