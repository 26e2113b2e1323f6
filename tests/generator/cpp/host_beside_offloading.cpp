#include <atomsmith/atomic.hpp>
int clear(int* calls, int* data) {
#pragma omp target map(data[ : 1])
  data[0] = 0;
  return atomsmith::fetch_add(calls, 1);
}
