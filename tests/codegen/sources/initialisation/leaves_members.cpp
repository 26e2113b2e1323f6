// A constructor that sets one member of two, on memory that is not zero.
#include <atomsmith/atomic.hpp>
#include <cstring>
#include <new>
struct pair {
  int set, left;
  pair() : set(7) {}
};
int main() {
  alignas(8) unsigned char bytes[8];
  std::memset(bytes, 0xFF, sizeof bytes);
  asm volatile("" : : "r"(bytes) : "memory");
  const pair held = (new (bytes) atomsmith::atomic<pair>{})->load();
  return held.set == 7 && held.left == 0 ? 0 : 1;
}
