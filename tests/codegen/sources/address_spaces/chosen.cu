// A pointer to shared or to global memory, chosen at run time.
#include "../probe.hpp"

#include <atomsmith/span.hpp>

KERNEL chosen(float* global, const float* values, unsigned offset, unsigned count, bool fits) {
  __shared__ float shared[64];
  float run[8];
  for (int i = 0; i < 8; ++i) run[i] = values[i];
  using view = as::atomic_span<float, as::thread_scope_device, as::order::relaxed_t>;
  view((fits ? shared : global) + offset, 64).store_add(threadIdx.x, run, count);
}
