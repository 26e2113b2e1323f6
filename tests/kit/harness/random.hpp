#pragma once

#include <cstdint>

#include "harness/compiler.hpp"

namespace suite {

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every compiler.
class Random {
 public:
  SUITE_HOST_DEVICE explicit Random(std::uint64_t seed) : state_(seed) {}

  SUITE_HOST_DEVICE std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
  }

  SUITE_HOST_DEVICE unsigned below(unsigned bound) { return unsigned((next() >> 32) * bound >> 32); }

  SUITE_HOST_DEVICE Bits bits() {
    const Bits high = next();
    return high << 64 | next();
  }

  /// From 0 up to, but not including, 1.
  SUITE_HOST_DEVICE double fraction() { return double(next() >> 11) * 0x1p-53; }

  SUITE_HOST_DEVICE int sign() { return below(2) ? 1 : -1; }

 private:
  std::uint64_t state_;
};

}  // namespace suite
