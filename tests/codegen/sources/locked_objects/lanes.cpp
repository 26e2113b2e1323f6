// Lanes that wait for each other at every ballot, with the host's own atomics.
#include "common.hpp"

#include <atomsmith/detail/backends/portable_lanes.hpp>
#include "simulated_warp.hpp"
namespace detail = as::detail;
using suite::SimulatedWarp;

struct simulated : detail::backend {
  struct lanes : detail::builtin_bit_counts {
    using mask = SimulatedWarp::Mask;
    __attribute__((noinline)) static mask active() {
      return SimulatedWarp::current->active(__builtin_return_address(0));
    }
    static mask ballot(mask among, bool vote) {
      return SimulatedWarp::current->collective(SimulatedWarp::Wait::ballot, among, vote);
    }
    static unsigned shuffle(mask among, unsigned value, int from) {
      return unsigned(SimulatedWarp::current->collective(SimulatedWarp::Wait::shuffle, among, value, from));
    }
    static void sync(mask among) { SimulatedWarp::current->collective(SimulatedWarp::Wait::sync, among); }
    static mask match(mask among, detail::bits64 key) { return detail::match_by_ballot<lanes>(among, key); }
    static int self() { return SimulatedWarp::current->self(); }
  };
  static constexpr bool counts_cycles = true;
  static unsigned cycles() { return 0; }
  static void sleep(unsigned) { SimulatedWarp::current->yield(); }
};

sums objects[2];
unsigned lock_of_both;

template <class Function>
sums update(int index, Function function) {
  return detail::locked_place<sums, simulated>{objects + index, &lock_of_both}
      .template fetch_update<detail::default_call<>>(function);
}

template <class Body>
void in_lanes(bool splits, unsigned seed, Body body) {
  objects[0] = objects[1] = {};
  CHECK(SimulatedWarp(64, splits, seed).run(~0ULL, body).empty());
}

int main() {
  for (unsigned seed = 0; seed < 6; ++seed) {
    int calls = 0;
    in_lanes(false, seed, [&](int) {
      update(0, [&](sums old) { return ++calls, SimulatedWarp::current->yield(), plus(old, 1); });
    });
    CHECK(objects[0].third == 64 && calls == 64);

    in_lanes(seed % 2 == 0, seed, [](int lane) {
      update(lane % 2, [lane](sums old) {
        update(1 - lane % 2, [](sums same) { return same; });
        return plus(old, 1);
      });
    });
    CHECK(objects[0].third == 32 && objects[1].third == 32);
  }
}
