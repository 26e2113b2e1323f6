// A back end's `lanes`, on the simulated warp that is running.
#pragma once

#include <atomsmith/detail/backends/portable_lanes.hpp>

#include "harness/library.hpp"
#include "simulated_warp.hpp"

namespace suite {

namespace detail = as::detail;
using Mask = SimulatedWarp::Mask;
using Wait = SimulatedWarp::Wait;

inline SimulatedWarp& warp() { return *SimulatedWarp::current; }

struct Lanes : detail::builtin_bit_counts {
  using mask = detail::bits64;

  static int width() { return warp().width(); }
  static int self() { return warp().self(); }
  SUITE_NO_INLINE static mask active() { return warp().active(__builtin_return_address(0)); }
  static mask ballot(mask lanes, bool vote) { return warp().collective(Wait::ballot, lanes, vote); }
  static std::uint32_t shuffle(mask lanes, std::uint32_t value, int from) {
    return std::uint32_t(warp().collective(Wait::shuffle, lanes, value, from & (width() - 1)));
  }
  static mask match(mask lanes, detail::bits64 key) { return detail::match_by_ballot<Lanes>(lanes, key); }
  static void sync(mask lanes) { warp().collective(Wait::sync, lanes); }
};

}  // namespace suite
