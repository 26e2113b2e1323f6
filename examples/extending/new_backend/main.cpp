// Build with -DTINY_PROCESSOR=1, which makes the new back end claim the compiler pass.
#include <mylib/atomic.hpp>
#include <type_traits>

#include "../in_parallel.hpp"

static_assert(std::is_same_v<mylib::target::current, mylib::target::tiny1>);
static_assert(mylib::lowering_v<mylib::op::add, int, mylib::target::tiny1> == mylib::lowering::cas_loop,
              "it has no add of its own");

struct totals {
  int count = 0;
  unsigned char flags = 0;
  double highest = 0;
  short last = 0;

  void work(int thread) {
    for (int round = 0; round < 1000; ++round) mylib::fetch_add(&count, 1);
    mylib::store_or(&flags, static_cast<unsigned char>(1 << thread % 8));
    mylib::store_max(&highest, thread / 2.0);
    mylib::store(&last, short{7});
  }
};

int main() {
  totals state;
  in_parallel(state);
  expect(state.count == 1000 * thread_count, "no addition is lost");
  expect(state.flags == 0xFF && state.last == 7, "narrow cells are reached through their word");
  std::printf("count %d, highest %g\n", state.count, state.highest);
}
