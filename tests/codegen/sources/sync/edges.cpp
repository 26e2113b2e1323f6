// Time limits, exceptions and extreme counts.
#include "common.hpp"

#include <type_traits>
static_assert(sizeof(as::lock_table<>) == 1024 && std::is_trivial_v<as::lock_table<>>);
static_assert(std::is_trivially_default_constructible_v<as::mutex<as::thread_scope_block>>);
static_assert(std::is_void_v<decltype(as::atomic_flag{}.wait(true))>);

int main() {
  CHECK(as::time_limit(3us).nanoseconds == 3000 && as::time_limit(1.5s).nanoseconds == 1'500'000'000);
  CHECK(as::time_limit(-1s).nanoseconds == 0);
  CHECK(as::time_limit(std::chrono::hours::max()).nanoseconds == ~0ULL);

  as::binary_semaphore<> semaphore;
  const auto start = steady::now();
  CHECK(!semaphore.try_acquire_until(start + 30ms) && steady::now() >= start + 30ms);
  CHECK(!semaphore.try_acquire_until(start));
  semaphore.release();
  CHECK(semaphore.try_acquire_until(start));

  as::mutex<> mutex;
  try {
    mutex.run([] { throw 1; });
    CHECK(false);
  } catch (int) {
  }
  CHECK(std::unique_lock<as::mutex<>>(mutex, std::try_to_lock).owns_lock());

  as::barrier<> largest(as::barrier<>::max());
  auto token = largest.arrive(as::barrier<>::max() - 1);
  CHECK(!largest.try_wait_parity_for(false, 0s));
  largest.arrive_and_drop();
  largest.wait(std::move(token));

  as::barrier<> emptied(1);
  emptied.arrive_and_drop();
  CHECK(emptied.try_wait_parity_for(false, 0s));
}
