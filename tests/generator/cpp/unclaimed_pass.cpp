#include <atomsmith/atomic.hpp>
void count(int* total) {
#pragma omp target map(total[ : 1])
  atomsmith::fetch_add(total, 1);
}
