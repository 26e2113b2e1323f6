// Updates whose functions use locked objects themselves.
#include "common.hpp"

as::lock_table<1> one_slot;
sums objects[3] = {{}, {}, {5, 5, 5}};
as::atomic_ref<sums> at(int index) { return {objects[index], one_slot}; }

template <class Cell>
void reads_itself(Cell&& cell) {
  cell.store({1, 2, 3});
  CHECK(cell.fetch_update([&](sums old) { return plus(old, cell.load().third); }).first == 1);
  CHECK(cell.load().first == 4);
}

// As without a lock, the change makes the attempt fail, and the function runs again on the new value.
template <class Cell>
void changes_itself_once(Cell&& cell) {
  cell.store({});
  int calls = 0;
  const sums replaced = cell.fetch_update([&](sums old) {
    if (++calls == 1) cell.fetch_update([](sums inner) { return plus(inner, 10); });
    return plus(old, 1);
  });
  CHECK(calls == 2 && replaced.first == 10 && cell.load().third == 11);
}

void updates_a_neighbour() {
  at(0).store({});
  at(0).fetch_update([](sums old) {
    at(1).store({1, 1, 1});
    at(1).fetch_update([](sums inner) { return plus(inner, at(2).load().first); });
    return plus(old, at(1).exchange({}).first);
  });
  CHECK(at(0).load().first == 6);
}

template <class Cell>
void in_opposite_orders(Cell&& left, Cell&& right) {
  const auto work = [](auto* outer, auto* inner) {
    for (int i = 0; i < 5000; ++i) {
      outer->fetch_update([inner](sums old) {
        const sums seen = inner->fetch_update([](sums same) { return same; });
        CHECK(seen.first == seen.third);
        return plus(old, 1);
      });
    }
  };
  left.store({});
  right.store({});
  std::thread one(work, &left, &right), two(work, &right, &left);
  work(&left, &right);
  one.join();
  two.join();
  CHECK(left.load().second == 10000 && right.load().second == 5000);
}

// The optimiser knows that the padding of a local was never written.
void ignores_unwritten_padding() {
  struct padded {
    char tag;
    long values[2];
  };
  padded local;
  local.tag = 1, local.values[0] = 2, local.values[1] = 3;
  const auto bump = [](padded old) { return ++old.tag, old; };
  as::atomic<padded> owned(local);
  as::atomic_ref<padded>(local, one_slot).fetch_update(bump);
  CHECK(owned.fetch_update(bump).tag == 1 && owned.load().tag == 2 && local.tag == 2);
}

void copies_every_byte() {
  struct odd {
    unsigned char bytes[21];
  };
  struct {
    odd object;
    unsigned char after;
  } memory{{}, 9};
  const as::atomic_ref<odd> cell(memory.object, one_slot);
  for (int i = 0; i < 21; ++i) {
    cell.fetch_update([&](odd old) {
      if (old.bytes[i] == 0) cell.fetch_update([i](odd inner) { return inner.bytes[i] = 1, inner; });
      return old.bytes[i] += 2, old;
    });
  }
  for (const unsigned char byte : memory.object.bytes) CHECK(byte == 3);
  CHECK(memory.after == 9);
}

int main() {
  as::atomic<sums> owned[2] = {};
  reads_itself(at(0));
  reads_itself(owned[0]);
  changes_itself_once(at(0));
  changes_itself_once(owned[0]);
  updates_a_neighbour();
  in_opposite_orders(at(0), at(1));
  in_opposite_orders(owned[0], owned[1]);
  ignores_unwritten_padding();
  copies_every_byte();

  // A table may start with what looks like the claim of an update that never ends.
  const unsigned claim = as::detail::lock_claim<as::detail::backend, as::detail::default_call<>>::claimed;
  std::memcpy(static_cast<void*>(&one_slot), &claim, sizeof claim);
  reads_itself(at(0));
}
