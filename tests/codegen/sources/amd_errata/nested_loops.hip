// Calls that loop, inside a loop that their result ends.
#include "../probe.hpp"

#include <atomsmith/sync.hpp>

struct wide {
  long count, other[3];
};

KERNEL locked_update(as::atomic<wide>* cells) {
  cells[__builtin_amdgcn_workitem_id_x() / 2].fetch_update([](wide old) { return ++old.count, old; });
}

KERNEL locked_swap(as::atomic<wide>* cells) {
  for (wide seen{};
       !cells[__builtin_amdgcn_workitem_id_x() / 2].compare_exchange_weak(seen, {seen.count + 1, {}});) {
  }
}

KERNEL narrow_swap(char* cells) {
  for (char seen = 0;
       !as::compare_exchange_weak(cells + __builtin_amdgcn_workitem_id_x() / 2, seen, seen + 1);) {
  }
}

KERNEL timed_wait(int* flags) {
  while (!as::wait(flags + __builtin_amdgcn_workitem_id_x(), 0, as::time_limit(500))) {
  }
}

KERNEL timed_acquire(as::counting_semaphore<>* semaphores) {
  while (!semaphores[__builtin_amdgcn_workitem_id_x()].try_acquire_for(as::time_limit(500))) {
  }
}

KERNEL acquire(as::counting_semaphore<>* semaphores) {
  semaphores[__builtin_amdgcn_workitem_id_x()].acquire();
}

KERNEL lock(as::mutex<>* mutexes) { mutexes[__builtin_amdgcn_workitem_id_x()].lock(); }
