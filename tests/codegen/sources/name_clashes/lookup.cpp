// Looking into the namespaces of a `trap` instantiates `holder<incomplete>`, which is an error.
#include <atomsmith/span.hpp>

namespace as = atomsmith;
struct incomplete;
template <class T>
struct holder {
  T member;
};
using trap = holder<incomplete>*;
template <int Size, class = trap>
struct value {
  char bytes[Size];
};

template <class T, class = trap>
struct same {
  ATOMSMITH_HOST_DEVICE T operator()(T old) const { return old; }
};

template <class Cell, class T>
ATOMSMITH_HOST_DEVICE void use(Cell&& cell, T v) {
  cell.store(cell.load());
  cell.compare_exchange_strong(v, cell.exchange(v));
  cell.fetch_update(same<T>{});
  cell.wait(v);
}

template <class T>
ATOMSMITH_HOST_DEVICE void use(void* memory, as::lock_table<>& table) {
  T* const p = static_cast<T*>(memory);
  ::use(*static_cast<as::atomic<T>*>(memory), *p);
  ::use(as::atomic_ref<T>(*p, table), *p);
  if constexpr (as::atomic_ref<T>::is_always_lock_free) {
    ::use(as::atomic_span<T>(p, 1)[0], *p);
    as::store(p, as::exchange(p, as::load(p)));
    as::compare_exchange_weak(p, p[1], as::fetch_update(p, same<T>{}));
  }
}

ENTRY void everything(void* memory, as::lock_table<>* table) {
  ::use<trap>(memory, *table);
  ::use<value<1>>(memory, *table);
  ::use<value<6>>(memory, *table);
  ::use<value<24>>(memory, *table);
  as::max_fetch(static_cast<trap*>(memory), nullptr);
}
