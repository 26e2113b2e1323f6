// Objects that are declared with no initialiser, on memory that is not zero.
#include <atomsmith/atomic.hpp>
#include <complex>
#include <cstring>
#include <new>

#include "../check.hpp"

namespace as = atomsmith;

struct wide {
  long words[5];
};

struct seven {
  int number = 7;
};

template <class T, as::thread_scope Scope = as::thread_scope_system>
T first_value() {
  alignas(64) unsigned char bytes[sizeof(as::atomic<T, Scope>)];
  std::memset(bytes, 0x55, sizeof bytes);
  asm volatile("" : : "r"(bytes) : "memory");
  return (new (bytes) as::atomic<T, Scope>)->load();
}

int main() {
  CHECK(first_value<long>() == 0 && first_value<float, as::thread_scope_device>() == 0 &&
        first_value<int*>() == nullptr);
  CHECK(first_value<wide>().words[4] == 0 && first_value<seven>().number == 7 &&
        first_value<std::complex<float>>() == 0.F);
}
