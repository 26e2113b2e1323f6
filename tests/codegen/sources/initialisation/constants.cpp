// CONSTANT is a specifier that forbids initialisation at run time.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;
struct narrow {
  int low = 0, high = 0;
};
struct wide {
  long words[3] = {};
};
CONSTANT as::atomic<narrow> first{narrow{1, 2}};
CONSTANT as::atomic<wide> second{wide{{1, 2, 3}}};
CONSTANT as::atomic<as::value_index<float, int>> third{{3e38f, 0}};
CONSTANT as::lock_table<> fourth{};
CONSTANT as::atomic<int> fifth;
CONSTANT as::atomic<narrow> sixth;
CONSTANT as::atomic<wide, as::thread_scope_device> seventh;
