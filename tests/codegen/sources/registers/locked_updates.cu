// Locked updates of 24, 64 and 1,024 bytes.
#include <atomsmith/atomic.hpp>
template <class Element, int Count>
__global__ void update(void* memory, atomsmith::lock_table<>* table) {
  struct object {
    Element items[Count];
  };
  atomsmith::atomic_ref<object>(*static_cast<object*>(memory), *table).fetch_update([](object old) {
    old.items[Count - 1] += old.items[0];
    return old;
  });
}
template __global__ void update<long, 3>(void*, atomsmith::lock_table<>*);
template __global__ void update<long, 8>(void*, atomsmith::lock_table<>*);
template __global__ void update<float, 256>(void*, atomsmith::lock_table<>*);
