#define ATOMSMITH_WITH_INTEROP
#include "generated/include/atomsmith/atomic.hpp"
ATOMSMITH_HOST_DEVICE __attribute__((used)) float use(float* at) { return atomsmith::fetch_max(at, 1.0F); }
