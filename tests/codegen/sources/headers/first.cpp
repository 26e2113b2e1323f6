// It is linked with second.cpp.
#define NAME first
#define KERNEL_NAME first_kernel
#include "user.hpp"
