#include <mylib/atomic.hpp>

#include "../in_parallel.hpp"

namespace op = mylib::op;
namespace target = mylib::target;

static_assert(mylib::is_native_v<op::clear, unsigned, target::aarch64_lse>);
static_assert(!mylib::is_native_v<op::clear, unsigned, target::aarch64>);
static_assert(mylib::is_native_v<op::add, int, target::sm_103>, "it has the instructions of sm_100");

struct totals {
  unsigned long long pending = ~0ULL;
  int per_tile[thread_count / 16]{};

  MYLIB_HOST_DEVICE void work(int thread) {
    if (thread % 2 == 0) mylib::store_clear(&pending, 1ULL << thread);
    mylib::fetch_add(&per_tile[thread / 16], 1, mylib::order::relaxed, mylib::scope::tile);
  }
};

int main() {
  totals state;
  in_parallel(state);
  expect(state.pending == 0xAAAAAAAAAAAAAAAA, "the even bits are clear");
  for (const int count : state.per_tile) expect(count == 16, "each tile counts its threads");
  std::printf("pending %llx\n", state.pending);
}
