// An update through one view marks the lock that it used, which a second view of the table can see.
#include "common.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <set>

template <class T>
struct mapped_twice {
  T* views[2];

  explicit mapped_twice(std::size_t gap) {
    const int file = memfd_create("views", 0);
    CHECK(ftruncate(file, sizeof(T)) == 0);
    for (T*& view : views) {
      view = static_cast<T*>(mmap(nullptr, sizeof(T) + gap, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
      CHECK(view != MAP_FAILED);
    }
  }
};

template <class T, std::size_t Slots>
std::size_t slot_of(T& object, as::lock_table<Slots>& table) {
  std::memset(static_cast<void*>(&table), 0, sizeof table);
  as::atomic_ref<T>(object, table).fetch_update([](T old) { return old; });
  const auto* const words = reinterpret_cast<const unsigned*>(&table);
  std::size_t slot = 0;
  while (slot < Slots && words[slot] == 0) ++slot;
  CHECK(slot < Slots);
  return slot;
}

template <std::size_t Slots>
struct region {
  as::lock_table<Slots> table;
  sums objects[500];
};

template <std::size_t Slots>
void views_agree(bool also_apart) {
  const mapped_twice<region<Slots>> here(0), there(1 << 16);
  const auto [one, other] = here.views;
  for (int i = 0; i < 500; ++i) {
    CHECK(slot_of(one->objects[i], one->table) == slot_of(other->objects[i], other->table));
    if (!also_apart) continue;
    CHECK(slot_of(there.views[0]->objects[i], one->table) ==
          slot_of(there.views[1]->objects[i], other->table));
  }
}

template <std::size_t Bytes, std::size_t Slots>
std::size_t slots_used() {
  struct object {
    char bytes[Bytes];
  };
  static object objects[2000];
  static as::lock_table<Slots> table;
  std::set<std::size_t> used;
  for (object& each : objects) used.insert(slot_of(each, table));
  return used.size();
}

int main() {
  views_agree<7>(true);
  views_agree<256>(true);
  views_agree<4096>(true);
  views_agree<5000>(false);
  CHECK(slots_used<16, 256>() >= 192 && slots_used<24, 256>() >= 192 && slots_used<32, 256>() >= 120);
  CHECK(slots_used<64, 16>() == 16 && slots_used<64, 8192>() >= 1500);

  const mapped_twice<region<256>> shared(0);
  const auto work = [](region<256>* view) {
    const as::atomic_ref<sums> total(view->objects[0], view->table);
    for (int i = 0; i < 200000; ++i) total.fetch_update([](sums old) { return plus(old, 1); });
  };
  std::thread other(work, shared.views[1]);
  work(shared.views[0]);
  other.join();
  CHECK(shared.views[0]->objects[0].third == 400000);
}
