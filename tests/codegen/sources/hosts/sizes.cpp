// WIDEST is the size in bytes of the largest cell that the host updates without a lock.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;

template <int Bytes>
struct alignas(Bytes) cell {
  char bytes[Bytes];
};
template <int Bytes>
constexpr bool tells_the_truth =
    as::atomic<cell<Bytes>>::is_always_lock_free == (Bytes <= WIDEST) &&
    as::atomic_ref<cell<Bytes>>::is_always_lock_free == (Bytes <= WIDEST && Bytes <= 8) &&
    as::atomic_ref<cell<Bytes>>::required_alignment == Bytes;
static_assert(tells_the_truth<1> && tells_the_truth<2> && tells_the_truth<4> && tells_the_truth<8>);
static_assert(tells_the_truth<16> && alignof(as::atomic<long long>) == 8);

long long object;
static_assert(as::atomic_ref<long long>(object).is_lock_free() == (WIDEST >= 8));
#if ATOMSMITH_ATOMIC_LLONG_LOCK_FREE != 1 + (WIDEST >= 8)
#error the macro for long long is wrong
#elif ATOMSMITH_ATOMIC_INT_LOCK_FREE != 1 + (WIDEST >= 4)
#error the macro for int is wrong
#endif

static_assert(as::lowering_v<as::op::add, int*, as::target::current> ==
              as::lowering_v<as::op::add, decltype(sizeof 0), as::target::current>);
int* advance(as::atomic<int*>& pointer) { return ++pointer; }
