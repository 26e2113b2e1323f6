// `WEAKLY` takes the lock's word in the same way as `mutex`, with no order.
#include "common.hpp"

as::mutex<> mutex;
unsigned word;
long count;

void work() {
  for (int i = 0; i < 1000; ++i) {
#ifdef WEAKLY
    while (as::exchange(&word, 1, as::order::relaxed) != 0) as::wait(&word, 1, as::order::relaxed);
    ++count;
    as::store(&word, 0, as::order::relaxed);
#else
    mutex.run([] { ++count; });
#endif
  }
}

int main() {
  std::thread other(work);
  work();
  other.join();
}
