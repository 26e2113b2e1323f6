// A swap that must clear three bytes of padding.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;

struct alignas(8) gapped {
  char letter;
  int number;
};
bool swaps(gapped* cell, gapped& expected) { return as::compare_exchange_strong(cell, expected, {}); }
