// It is linked with every_way_in.cpp, and includes a header between `declare target` lines.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;

#pragma omp begin declare target
#include <atomsmith/span.hpp>
#pragma omp end declare target
#include <atomsmith/exact_sum.hpp>

#pragma omp begin declare target
void marked(int* cells, as::exact_sum<double>* sum) {
  as::atomic_ref<int>(cells[0]).fetch_add(2, as::memory_order_relaxed);
  as::atomic_span<int>(cells, 2)[1] += 3;
  sum->add(0.5, as::scope::device);
}
#pragma omp end declare target
