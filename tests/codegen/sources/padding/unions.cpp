// Values that are equal, and differ in a byte of padding.
#include <atomsmith/atomic.hpp>
#include <cstring>
namespace as = atomsmith;

union overlaid {
  short number;
  char letters[3];
};
struct mixed {
  long double number;
  overlaid rest;
};

template <class T>
bool swaps(T first, T second, unsigned padding_byte) {
  static as::lock_table<> locks;
  T expected = first;
  const unsigned char junk[] = {0x55, 0xAA};
  std::memcpy(reinterpret_cast<char*>(&first) + padding_byte, junk, 1);
  std::memcpy(reinterpret_cast<char*>(&expected) + padding_byte, junk + 1, 1);
  const as::atomic_ref<T> cell(first, locks);
  return cell.compare_exchange_strong(expected, second) && !cell.compare_exchange_strong(expected, second);
}

int main() {
  overlaid zeros, third;
  std::memset(&zeros, 0, sizeof zeros);
  third = zeros;
  third.letters[2] = 1;
  return swaps(1.0L, 2.0L, 12) && swaps(mixed{1, zeros}, mixed{1, third}, 19) ? 0 : 1;
}
