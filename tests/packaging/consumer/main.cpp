#include <atomsmith/atomic.hpp>
#include <cstdio>

int main() {
  // Sixteen bytes, which would need libatomic if the headers did not stand alone.
  struct pair {
    long long first;
    long long second;
  };
  atomsmith::atomic<pair> wide{pair{1, 2}};
  wide.store(pair{3, 4});
  float largest = -1;
  atomsmith::store_max(&largest, 2.5F);
  std::printf("%lld %g\n", wide.load().second, largest);
}
