// Built once as a library that hides its symbols, and once as the program that links it.
#include <atomsmith/atomic.hpp>

#include "../check.hpp"

using beds = atomsmith::detail::shared_beds<atomsmith::detail::backend>;

__attribute__((visibility("default"))) void notify_in_library(int* flag);

#ifdef LIBRARY
void notify_in_library(int* flag) { atomsmith::notify_all(flag); }
#else
int main() {
  int flag = 0;
  // What a waiter does before it parks.
  const auto bed = beds::of(&flag);
  bed.count(bed.sleepers, 1);
  const unsigned before = bed.look();
  notify_in_library(&flag);
  CHECK(bed.look() != before);
}
#endif
