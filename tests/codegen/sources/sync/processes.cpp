// Two processes use the classes in memory that they share.
#include "common.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct region {
  as::mutex<> mutex;
  as::barrier<> barrier;
  as::atomic<int> flag;
  long count;
};

int main() {
  const int access = PROT_READ | PROT_WRITE;
  void* const memory = mmap(nullptr, sizeof(region), access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  region& shared = *static_cast<region*>(memory);
  init(&shared.barrier, 2);
  const bool is_child = fork() == 0;
  alarm(50);
  for (int round = 1; round <= 20; ++round) {
    for (int i = 0; i < 5000; ++i) {
      const std::lock_guard<as::mutex<>> guard(shared.mutex);
      ++shared.count;
    }
    shared.barrier.arrive_and_wait();
    CHECK(shared.count == round * 10000);
    shared.barrier.arrive_and_wait();
  }
  // No notification comes, and the waiter is long asleep.
  if (is_child) return std::this_thread::sleep_for(100ms), shared.flag.store(1), 0;
  shared.flag.wait(0);
  int status = 1;
  CHECK(wait(&status) > 0 && status == 0);
}
