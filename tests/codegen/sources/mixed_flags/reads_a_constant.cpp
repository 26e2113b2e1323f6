// Without AVX a load of 16 bytes writes, which would crash here.
#include "calls.hpp"

static const pair constant{1, 2};
int main() { return atomsmith::load(&constant).second != 2; }
