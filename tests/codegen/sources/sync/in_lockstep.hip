// Three ways to hold a lock, on lanes that run in lockstep.
#include <atomsmith/sync.hpp>
#define KERNEL extern "C" __attribute__((global)) void
using mutex = atomsmith::mutex<atomsmith::thread_scope_device>;
struct wide {
  long words[3];
};

KERNEL by_run(mutex* lock, short* count) {
  lock->run([=] { ++*count; });
}
KERNEL by_atomic(atomsmith::atomic<wide>* object) { object->store({}, atomsmith::order::release); }
KERNEL by_lock(mutex* lock, short* count) { lock->lock(), ++*count, lock->unlock(); }
