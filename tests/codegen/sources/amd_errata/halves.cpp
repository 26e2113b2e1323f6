// The real `wavefront`, on 64 lanes whose `ds_bpermute` stays within each half.
#include "simulated_warp.hpp"
using suite::SimulatedWarp;
SimulatedWarp::Mask launched;

int read_lane(int value, int from) {
  SimulatedWarp& warp = *SimulatedWarp::current;
  return int(warp.collective(SimulatedWarp::Wait::shuffle, launched, unsigned(value), from));
}
SimulatedWarp::Mask ballot_of_launched(bool vote) {
  return SimulatedWarp::current->collective(SimulatedWarp::Wait::ballot, launched, vote);
}
int permute(int byte, int value) {
  const int self = SimulatedWarp::current->self(), from = (self & 32) | (byte / 4 & 31);
  const bool is_active = launched >> from & 1;
  const int found = read_lane(value, is_active ? from : self);
  return is_active ? found : 0;
}
#define __builtin_amdgcn_wavefrontsize() 64
#define __builtin_amdgcn_mbcnt_hi(mask, base) SimulatedWarp::current->self()
#define __builtin_amdgcn_ballot_w64 ballot_of_launched
#define __builtin_amdgcn_ds_bpermute permute
#define __builtin_amdgcn_readlane read_lane
// Only `across` uses these two, and the emulator tests that.
#define __builtin_amdgcn_ds_swizzle(value, ...) (value)
#define __builtin_amdgcn_update_dpp(old, value, control, rows, banks, ...) ((value) & (rows) & (banks))
#define __builtin_amdgcn_fence(order, scope)
#define __builtin_amdgcn_wave_barrier()
#include <atomsmith/detail/backends/hip/lanes.hpp>
using atomsmith::detail::hip::wavefront;

int main() {
  bool right = true;
  for (unsigned seed = 0; seed < 8; ++seed) {
    suite::Random random(seed);
    launched = seed == 0 ? ~0ULL : random.next();
    right &= SimulatedWarp(64, false, seed)
                 .run(launched,
                      [&](int lane) {
                        int from = int(random.below(64));
                        while ((launched >> from & 1) == 0) from = (from + 1) % 64;
                        const unsigned found = wavefront::shuffle(launched, unsigned(100 + lane), from);
                        const auto peers = wavefront::match(launched, unsigned(lane / 32));
                        right &= found == unsigned(100 + from) &&
                                 peers == (launched & 0xFFFFFFFFULL << (lane & 32));
                      })
                 .empty();
  }
  return right ? 0 : 1;
}
