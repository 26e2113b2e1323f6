// It is linked with first.cpp.
#define NAME second
#define KERNEL_NAME second_kernel
#include "user.hpp"

ATOMSMITH_HOST_DEVICE long first(int*, float*);

int main() {
  int cell = 0;
  float value = 0;
  return first(&cell, &value) == 7 && second(&cell, &value) == 8 && value == 2 ? 0 : 1;
}
