// Loops that a user writes around a call that may fail, at an address whose space is not known.
#include "../probe.hpp"

#include <atomsmith/sync.hpp>

PROBE void timed_wait(int* flag, int limit) {
  while (!as::wait(flag, 0, as::order::acquire, as::scope::block, as::time_limit(limit))) {
  }
}

PROBE void spinning_wait(int* flag) { as::wait(flag, 0, as::backoff{}); }

PROBE void try_lock(as::mutex<>* mutex) {
  while (!mutex->try_lock()) {
  }
}

PROBE void try_acquire(as::counting_semaphore<>* semaphore) {
  while (!semaphore->try_acquire()) {
  }
}

PROBE void try_wait(as::latch<>* latch) {
  while (!latch->try_wait()) {
  }
}

PROBE void timed_barrier(as::barrier<>* barrier, int limit) {
  while (!barrier->try_wait_parity_for(false, as::time_limit(limit))) {
  }
}
