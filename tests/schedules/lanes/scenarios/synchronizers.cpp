// Semaphores, the latch and the barrier, among independent lanes.
#include "../backend.hpp"

#include <atomsmith/sync.hpp>

#include "../guarded_totals.hpp"

namespace schedules::synchronizers {

template <class Semaphore>
struct OneUnit : GuardedTotals {
  Semaphore semaphore{1};

  void call(Call call) {
    semaphore.acquire();
    add(call);
    semaphore.release();
  }
};

const Explored<OneUnit<as::binary_semaphore<>>> binary({
    "a binary semaphore",
    {"a a a a"},
    {Fault::torn_update},
});
const Explored<OneUnit<as::counting_semaphore<>>> as_lock({
    "a semaphore as a lock",
    {"a a a a"},
    {Fault::torn_update},
});

/// Four lanes try for three units, so that their contest has both winners and a loser.
struct ThreeUnits : Shared {
  as::counting_semaphore<> semaphore{3};
  int taken = 0;

  void call(Call) {
    if (semaphore.try_acquire()) ++taken;
  }

  bool is_right() const { return taken == 3; }
};

const Explored<ThreeUnits> three_units({
    "a semaphore with too few units",
    {"a a a a"},
    {Fault::shuffle_stays_home, Fault::torn_update},
});

struct Latch : Shared {
  as::latch<> latch{int(calls.size())};
  unsigned arrived = 0;

  void call(Call call) {
    dawdle();
    arrived |= call.bit();
    latch.arrive_and_wait();
    expect(arrived == bits_for(0), "a lane passes the latch early");
  }

  bool is_right() { return true; }
};

const Explored<Latch> latch({"a latch", {"a a a a"}, {Fault::torn_update}});

/// Each call is a phase. One for the key `b` drops out, so the others can end a whole phase while it is still
/// in its call.
template <as::thread_scope Scope, bool Completes>
struct Barrier : Shared {
  struct Count {
    int* completions;
    void operator()() const { ++*completions; }
  };

  static int threads() { return calls.back().thread + 1; }

  static auto make_barrier([[maybe_unused]] int* completions) {
    if constexpr (Completes) {
      return as::barrier<Scope, Count>(threads(), {completions});
    } else {
      return as::barrier<Scope>(threads());
    }
  }

  int arrivals[warp_width] = {}, completions = 0;
  unsigned dropped = 0;
  decltype(make_barrier(nullptr)) barrier = make_barrier(&completions);

  void call(Call call) {
    dawdle();
    const int phase = ++arrivals[call.thread];
    if (call.key == 1) {
      dropped |= 1U << call.thread;
      return barrier.arrive_and_drop();
    }
    barrier.arrive_and_wait();
    for (int other = 0; other < threads(); ++other) {
      expect(arrivals[other] >= phase || (dropped >> other & 1) != 0, "a lane passes the barrier early");
    }
    expect(completions == (Completes ? phase : 0), "a phase is not completed once");
  }

  bool is_right() const { return completions == (Completes ? arrivals[0] : 0); }
};

const Explored<Barrier<as::thread_scope_block, false>> folded({
    "a barrier whose arrivals are folded",
    {"a a a a", "aa aa b", "aaa b"},
    {Fault::torn_update},
    // One for all arrivals, and one that starts the next phase.
    2,
});
const Explored<Barrier<as::thread_scope_device, true>> completing({
    "a barrier with a completion",
    {"a a a a", "aa aa b"},
    {Fault::torn_update},
});

}  // namespace schedules::synchronizers
