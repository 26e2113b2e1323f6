// Deadlines of any clock, unit and range.
#include "common.hpp"

#include <type_traits>

namespace chrono = std::chrono;

static_assert(!std::is_convertible_v<int, const as::latch<>&> &&
              !std::is_convertible_v<int, const as::barrier<>&> &&
              !std::is_convertible_v<int, const as::counting_semaphore<>&>);

/// It moves on by an hour, or else stands still, each time that it is read.
template <int Hours>
struct stepping_clock {
  using duration = chrono::minutes;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = chrono::time_point<stepping_clock>;
  static constexpr bool is_steady = false;

  static inline time_point current{chrono::hours(500'000)};
  static time_point now() { return current += chrono::hours(Hours); }
};

struct slow_clock {
  using duration = chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = chrono::time_point<slow_clock>;
  static constexpr bool is_steady = false;

  static time_point now() { return time_point(steady::now().time_since_epoch() / 8); }
};

/// A wait that did not give up would outlast the test.
template <class Deadline>
void gives_up(Deadline deadline) {
  as::counting_semaphore<> empty(0);
  as::barrier<> unfinished(2);
  CHECK(!empty.try_acquire_until(deadline) && !unfinished.try_wait_until(unfinished.arrive(), deadline));
  empty.release();
  CHECK(empty.try_acquire_until(deadline));
}

template <class Deadline>
void sees_a_late_release(Deadline deadline) {
  as::counting_semaphore<> ready(0);
  as::barrier<> late(1);
  std::thread producer([&] {
    std::this_thread::sleep_for(20ms);
    ready.release();
    std::this_thread::sleep_for(20ms);
    late.arrive_and_drop();
  });
  CHECK(ready.try_acquire_until(deadline) && late.try_wait_parity_until(false, deadline));
  producer.join();
}

int main() {
  using unsigned_microseconds = chrono::duration<unsigned long long, std::micro>;
  gives_up(steady::time_point::min());
  gives_up(chrono::time_point<chrono::system_clock, chrono::hours>::min());
  gives_up(chrono::time_point_cast<unsigned_microseconds>(chrono::system_clock::now() - 1s));
  gives_up(stepping_clock<0>::now());
  gives_up(stepping_clock<1>::now() + 50h);

  sees_a_late_release(steady::time_point::max());
  sees_a_late_release(chrono::time_point<chrono::system_clock, chrono::seconds>::max());
  sees_a_late_release(chrono::time_point<steady, unsigned_microseconds>::max());
  sees_a_late_release(chrono::time_point<steady, chrono::duration<double>>::max());
  sees_a_late_release(stepping_clock<0>::now() + 1min);

  const auto deadline = slow_clock::now() + 5ms;
  CHECK(!as::binary_semaphore<>(0).try_acquire_until(deadline) && slow_clock::now() >= deadline);
}
