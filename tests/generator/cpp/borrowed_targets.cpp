#include <atomsmith/atomic.hpp>
#if !defined(ATOMSMITH_DETAIL_GUEST) || defined(ATOMSMITH_DETAIL_HOST)
#error "the host has claimed the pass"
#endif
static_assert(atomsmith::is_native_v<atomsmith::op::add, int, atomsmith::target::sm_90>);
int main() {
  int cell = 2;
  return atomsmith::add_fetch(&cell, 3) != 5;
}
