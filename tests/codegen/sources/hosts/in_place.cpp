// The result takes the operand's place, which leads GCC 12 to give both one register.
#include <atomsmith/atomic.hpp>
#define IN_PLACE(call)                                                                      \
  __attribute__((noipa)) void call(unsigned long* cell, unsigned long* values, int count) { \
    for (int i = 0; i < count; ++i) {                                                       \
      unsigned long value = values[i];                                                      \
      if (value > 1000) value = atomsmith::call(cell, value, atomsmith::order::relaxed);    \
      values[i] = value;                                                                    \
    }                                                                                       \
  }
IN_PLACE(fetch_add)
IN_PLACE(fetch_and)
IN_PLACE(fetch_or)
IN_PLACE(fetch_xor)
IN_PLACE(exchange)

bool leaves(unsigned long wanted, void (*call)(unsigned long*, unsigned long*, int)) {
  unsigned long cell = 3, value = 2001;
  call(&cell, &value, 1);
  return cell == wanted && value == 3;
}
int main() {
  return !(leaves(2004, fetch_add) && leaves(1, fetch_and) && leaves(2003, fetch_or) &&
           leaves(2002, fetch_xor) && leaves(2001, exchange));
}
