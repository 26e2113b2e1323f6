// It must not compile.
#include <atomsmith/atomic.hpp>
__global__ void add(long double* p) { atomsmith::store_add(p, *p); }
