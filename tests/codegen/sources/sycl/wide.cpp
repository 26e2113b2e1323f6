// It must not compile.
#include <atomsmith/atomic.hpp>
#include <sycl/sycl.hpp>
using cell = atomsmith::value_index<double, long long>;
void use(sycl::queue& queue, cell* p) {
  queue.single_task([=] { atomsmith::exchange(p, p[1]); });
}
