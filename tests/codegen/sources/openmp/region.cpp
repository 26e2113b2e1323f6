// The test gives the CONSTRUCT and its BODY.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;

void work(int* cells, float* sums, int count) {
#pragma omp CONSTRUCT is_device_ptr(cells, sums)
  BODY
}

int main() {}
