"""Locked objects at several addresses and inside each other's updates, and the registers that they cost."""

import re

import pytest

from .programs import SIMULATED_WARP, assert_runs
from .toolchains import INCLUDE, attempt

HEAD = """
#include <atomsmith/atomic.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
namespace as = atomsmith;

#define CHECK(...) ((__VA_ARGS__) ? void() : (std::puts(#__VA_ARGS__), std::exit(1)))

struct sums { long first, second, third; };
inline sums plus(sums old, long step) { return {old.first + step, old.second + step, old.third + step}; }
"""

# An update through one view marks the lock that it used, which a second view of the table can see.
MAPPINGS = """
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
  struct object { char bytes[Bytes]; };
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
"""

NESTING = """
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
  struct padded { char tag; long values[2]; };
  padded local;
  local.tag = 1, local.values[0] = 2, local.values[1] = 3;
  const auto bump = [](padded old) { return ++old.tag, old; };
  as::atomic<padded> owned(local);
  as::atomic_ref<padded>(local, one_slot).fetch_update(bump);
  CHECK(owned.fetch_update(bump).tag == 1 && owned.load().tag == 2 && local.tag == 2);
}

void copies_every_byte() {
  struct odd { unsigned char bytes[21]; };
  struct { odd object; unsigned char after; } memory{{}, 9};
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
"""

# Lanes that wait for each other at every ballot, with the host's own atomics.
LANES = """
#include <atomsmith/detail/backends/portable_lanes.hpp>
#include "simulated_warp.hpp"
namespace detail = as::detail;
using suite::SimulatedWarp;

struct simulated : detail::backend {
  struct lanes : detail::builtin_bit_counts {
    using mask = SimulatedWarp::Mask;
    __attribute__((noinline)) static mask active() {
      return SimulatedWarp::current->active(__builtin_return_address(0));
    }
    static mask ballot(mask among, bool vote) {
      return SimulatedWarp::current->collective(SimulatedWarp::Wait::ballot, among, vote);
    }
    static unsigned shuffle(mask among, unsigned value, int from) {
      return unsigned(SimulatedWarp::current->collective(SimulatedWarp::Wait::shuffle, among, value, from));
    }
    static void sync(mask among) { SimulatedWarp::current->collective(SimulatedWarp::Wait::sync, among); }
    static mask match(mask among, detail::bits64 key) { return detail::match_by_ballot<lanes>(among, key); }
    static int self() { return SimulatedWarp::current->self(); }
  };
  static constexpr bool counts_cycles = true;
  static unsigned cycles() { return 0; }
  static void sleep(unsigned) { SimulatedWarp::current->yield(); }
};

sums objects[2];
unsigned lock_of_both;

template <class Function>
sums update(int index, Function function) {
  return detail::locked_place<sums, simulated>{objects + index, &lock_of_both}
      .template fetch_update<detail::default_call<>>(function);
}

template <class Body>
void in_lanes(bool splits, unsigned seed, Body body) {
  objects[0] = objects[1] = {};
  CHECK(SimulatedWarp(64, splits, seed).run(~0ULL, body).empty());
}

int main() {
  for (unsigned seed = 0; seed < 6; ++seed) {
    int calls = 0;
    in_lanes(false, seed, [&](int) {
      update(0, [&](sums old) { return ++calls, SimulatedWarp::current->yield(), plus(old, 1); });
    });
    CHECK(objects[0].third == 64 && calls == 64);

    in_lanes(seed % 2 == 0, seed, [](int lane) {
      update(lane % 2, [lane](sums old) {
        update(1 - lane % 2, [](sums same) { return same; });
        return plus(old, 1);
      });
    });
    CHECK(objects[0].third == 32 && objects[1].third == 32);
  }
}
"""

KERNELS = """
#include <atomsmith/atomic.hpp>
template <class Element, int Count>
__global__ void update(void* memory, atomsmith::lock_table<>* table) {
  struct object { Element items[Count]; };
  atomsmith::atomic_ref<object>(*static_cast<object*>(memory), *table).fetch_update([](object old) {
    old.items[Count - 1] += old.items[0];
    return old;
  });
}
template __global__ void update<long, 3>(void*, atomsmith::lock_table<>*);
template __global__ void update<long, 8>(void*, atomsmith::lock_table<>*);
template __global__ void update<float, 256>(void*, atomsmith::lock_table<>*);
"""


def test_every_mapping_of_an_object_takes_the_same_lock(tmp_path):
    assert_runs("g++", tmp_path, HEAD + MAPPINGS, "-O1", "-pthread")


@pytest.mark.parametrize("command", ["g++ -O2", "clang++-22 -O2", "clang++-22 -O1 -fsanitize=thread"])
def test_an_update_may_use_other_locked_objects(command, tmp_path):
    compiler, *flags = command.split()
    assert_runs(compiler, tmp_path, HEAD + NESTING, "-pthread", *flags)


def test_lanes_take_turns_and_may_nest(tmp_path):
    assert_runs("g++", tmp_path, HEAD + LANES, "-O1", *SIMULATED_WARP)


def test_a_locked_update_leaves_room_for_1024_threads(tmp_path):
    source = tmp_path / "kernels.cu"
    source.write_text(KERNELS)
    flags = ["-std=c++17", f"-I{INCLUDE}", "-arch=sm_90", "-cubin", "--resource-usage"]
    done = attempt("nvcc", *flags, source, "-o", tmp_path / "kernels.cubin")
    registers = [int(number) for number in re.findall(r"Used (\d+) registers", done.stderr + done.stdout)]
    assert len(registers) == 3 and max(registers) <= 64, done.stderr
