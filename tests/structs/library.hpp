// The structs of spec.yaml, and the library that is generated from it, in the namespace `records`.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define SHAPES_HOST_DEVICE __host__ __device__
#else
#define SHAPES_HOST_DEVICE
#endif

namespace shapes {

struct Box {
  float low[3], high[3];
};

/// One cell, but aligned only as its fields are.
struct Interval {
  int low, high;
};

/// It ends in padding. On i686, a `double` would not align it.
struct alignas(8) Group {
  double sum, min;
  unsigned count;
};

struct Moments {
  float count, mean, m2;
};

/// The greatest height, and how often it was reached.
struct alignas(8) Peak {
  int height;
  unsigned count;
};

SHAPES_HOST_DEVICE inline Moments merge(Moments a, Moments b) {
  const float count = a.count + b.count;
  if (count == 0) return a;
  const float delta = b.mean - a.mean, share = b.count / count;
  return {count, a.mean + delta * share, a.m2 + b.m2 + delta * delta * a.count * share};
}

SHAPES_HOST_DEVICE inline Peak merge(Peak a, Peak b) {
  if (a.height == b.height) return {a.height, a.count + b.count};
  return a.height < b.height ? b : a;
}

}  // namespace shapes

#ifdef ATOMSMITH_FORCE_FALLBACKS
#define RECORDS_FORCE_FALLBACKS
#endif
#ifdef ATOMSMITH_FORCE_PORTABLE
#define RECORDS_FORCE_PORTABLE
#endif
#include "../../generated/with_structs/include/records/atomic.hpp"
