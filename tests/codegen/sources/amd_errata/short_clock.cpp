// Attempts of one length must lead to pauses of like lengths, wherever the clock wraps.
#include <atomsmith/atomic.hpp>
#include <atomsmith/detail/backends/hip/errata.hpp>
unsigned long long now;

struct backend {
  template <class>
  static unsigned broadcast(unsigned, unsigned value, int) {
    return value;
  }
  struct lanes {
    using mask = unsigned;
    static int highest(unsigned) { return 0; }
    static int width() { return 1; }
  };
  static constexpr bool counts_cycles = true;
  static constexpr unsigned cycle_mask = atomsmith::detail::hip::errata::cycle_mask;
  static unsigned cycles() { return static_cast<unsigned>(++now % (1 << 20)); }
  static void sleep(unsigned nanoseconds) { now += 2 * nanoseconds; }
};

unsigned long long pause_after(unsigned long long start, unsigned attempt) {
  now = start;
  atomsmith::detail::retry_pause<backend> pause;
  now += attempt;
  pause(atomsmith::detail::lane_set<backend>::whole(), 1);
  return now - start - attempt;
}

int main() {
  unsigned long long longest = 0;
  for (unsigned early = 1; early < 2000; ++early) {
    if (pause_after((1 << 20) - early, 500) > 10) return 1;
    const auto paused = pause_after((1 << 20) - early, 2000);
    longest = paused > longest ? paused : longest;
  }
  return longest > 4000 && longest < 9000 ? 0 : 2;
}
