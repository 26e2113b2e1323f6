// The exit status is the line of the check that failed.
#include <atomsmith/row.hpp>
#include <cmath>
#include <limits>
#include <thread>
namespace as = atomsmith;

#define CHECK(condition) \
  if (!(condition)) return __LINE__
using limits = std::numeric_limits<long double>;

static_assert(as::is_supported_v<as::op::fmaximum, long double>);
static_assert(!as::is_supported_v<as::op::bit_or, long double>);
static_assert(as::lowering_v<as::op::add, long double, as::target::x86_64> == as::lowering::cas_loop);

int main() {
  // A double would lose these terms, and could not hold the products.
  as::atomic<long double> total{1};
  const auto work = [&] {
    for (int i = 0; i < 20000; ++i) total += limits::epsilon();
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(total.load() == 1 + 40000 * limits::epsilon());

  long double cell = 1e300L, expected = 0;
  CHECK(as::mul_fetch(&cell, 1e300L) == 1e300L * 1e300L && as::div_fetch(&cell, 2) == 1e300L * 1e300L / 2);
  CHECK(as::max_fetch(&cell, limits::max()) == limits::max() && as::sub_fetch(&cell, limits::max()) == 0);
  CHECK(std::signbit(as::min_fetch(&cell, -0.0L)) && !std::signbit(as::max_fetch(&cell, 0.0L)));
  CHECK(as::max_fetch(&cell, limits::min()) == limits::min() && as::min_fetch(&cell, NAN) == limits::min());
  CHECK(std::isnan(as::fminimum_fetch(&cell, NAN)) && as::fmaximum_num_fetch(&cell, -3) == -3);

  const as::atomic_ref<long double> reference(cell);
  CHECK(!reference.compare_exchange_strong(expected, 1) && reference.compare_exchange_strong(expected, 2));
  reference.reduce_max(5);
  reference.wait(2);
  const long double row[] = {0.5L};
  as::reduce_row<as::op::add>(&cell, row);
  CHECK(cell == 5.5L);
}
