// The user's own structs. The generated headers include this file.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define MY_HOST_DEVICE __attribute__((host, device))
#else
#define MY_HOST_DEVICE
#endif

namespace my {

struct box {
  float low[3], high[3];
};

/// The size and mean of a sample, and the sum of its squared distances from that mean.
struct moments {
  float count, mean, m2;
};

MY_HOST_DEVICE inline moments merge(moments a, moments b) {
  const float count = a.count + b.count;
  if (count == 0) return a;
  const float delta = b.mean - a.mean, share = b.count / count;
  return {count, a.mean + delta * share, a.m2 + b.m2 + delta * delta * a.count * share};
}

}  // namespace my
