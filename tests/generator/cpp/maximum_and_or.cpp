#include <atomsmith/atomic.hpp>
#if defined(__CUDACC__) || defined(__HIP__)
__attribute__((global))
#endif
void use(float* peak, long long* bits) {
  atomsmith::store_max(peak, 1.0F);
  atomsmith::fetch_or(bits, 1);
}
