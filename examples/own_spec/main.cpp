#include <cstdio>
#include <mylib/atomic.hpp>

int main() {
  unsigned cell = 10;
  std::printf("%u\n", mylib::add_mod_fetch(&cell, 5));
}
