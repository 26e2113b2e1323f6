// atomic, atomic_ref and atomic_flag, and the C-style functions.
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

struct Triple {
  char bytes[3];
};

struct Large {
  int words[8];
};

static_assert(std::is_trivially_default_constructible_v<as::atomic<int, as::thread_scope_block>>);
static_assert(std::is_trivially_destructible_v<as::atomic<Large>>);
static_assert(std::is_standard_layout_v<as::atomic<int>>);
static_assert(!std::is_copy_constructible_v<as::atomic<int>> && !std::is_copy_assignable_v<as::atomic<int>>);
static_assert(std::is_copy_constructible_v<as::atomic_ref<int>> &&
              !std::is_copy_assignable_v<as::atomic_ref<int>>);
static_assert(sizeof(as::atomic<char>) == 1 && sizeof(as::atomic<double>) == 8);
static_assert(sizeof(as::atomic<Triple>) == 4 && alignof(as::atomic<Triple>) == 4);
static_assert(sizeof(as::atomic<Bits>) == 16 && alignof(as::atomic<Bits>) == 16);
static_assert(sizeof(as::atomic_ref<int>) == sizeof(int*));
static_assert(as::atomic<int>::is_always_lock_free && as::atomic_ref<double>::is_always_lock_free);
static_assert(!as::atomic<Large>::is_always_lock_free && !as::atomic_ref<Large>::is_always_lock_free);
static_assert(as::atomic_ref<std::int64_t>::required_alignment == 8);
static_assert(std::is_same_v<as::atomic_ref<const volatile int>::value_type, int>);
static_assert(std::is_same_v<as::atomic<int>::difference_type, int>);
static_assert(std::is_same_v<as::atomic<int*>::difference_type, std::ptrdiff_t>);

template <class Cell>
SUITE_DEVICE void exercise_members(Thread self, Cell& cell) {
  self.check(cell.is_lock_free());
  cell.store(5);
  self.expect(cell.load(), 5);
  self.expect(cell.exchange(6), 5);
  int expected = 7;
  self.check(!cell.compare_exchange_strong(expected, 8));
  self.expect(expected, 6);
  while (!cell.compare_exchange_weak(expected, 8)) continue;
  self.expect(expected, 6);
  self.expect(cell.fetch_add(2), 8);
  self.expect(cell.add_fetch(2), 12);
  cell.store_sub(5);
  self.expect(cell.fetch_update([](int old) { return old * old; }), 7);
  self.expect(int(cell), 49);
}

template <class Cell>
SUITE_DEVICE void exercise_operators(Thread self, Cell& cell) {
  self.expect(cell = 10, 10);
  self.expect(++cell, 11);
  self.expect(cell++, 11);
  self.expect(--cell, 11);
  self.expect(cell--, 11);
  self.expect(cell += 5, 15);
  self.expect(cell -= 3, 12);
  self.expect(cell *= 5, 60);
  self.expect(cell /= 2, 30);
  self.expect(cell %= 17, 13);
  self.expect(cell <<= 2, 52);
  self.expect(cell >>= 1, 0x1A);
  self.expect(cell &= 0x0F, 0x0A);
  self.expect(cell |= 0x03, 0x0B);
  self.expect(cell ^= 0x11, 0x1A);
  self.expect(cell.load(), 0x1A);
}

template <class Atomic>
void atomic_members() {
  const Buffer<std::remove_volatile_t<Atomic>> cells(1);
  launch({1, 1}, static_cast<Atomic*>(cells.data()), [] SUITE_DEVICE(Thread self, Atomic * cell) {
    exercise_members(self, *cell);
    exercise_operators(self, *cell);
  });
}

template <class Reference>
void reference_members() {
  const Buffer<int> cells(1);
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, int* cell) {
    const Reference reference(*cell);
    const Reference copy = reference;
    self.check(copy.address() == cell);
    exercise_members(self, reference);
    exercise_operators(self, copy);
  });
  expect(cells[0], 0x1A);
}

void construction() {
  launch({1, 1}, [] SUITE_DEVICE(Thread self) {
    const as::atomic<long> zeroed{};
    const as::atomic<double> given{2.5};
    const as::atomic<Large> large{};
    self.expect(zeroed.load(), 0);
    self.expect(given.load(), 2.5);
    self.expect(large.load().words[7], 0);
    self.check(!large.is_lock_free());
    int plain = 3;
    as::atomic_ref deduced(plain);
    self.expect(++deduced, 4);
  });
}

void qualified_objects() {
  const Buffer<int> cells{41};
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, int* cell) {
    const int* read_only = cell;
    volatile int* changing = cell;
    self.expect(as::load(read_only, as::order::acquire), 41);
    self.expect(as::add_fetch(changing, 1), 42);
    self.expect(as::atomic_ref<const int>(*read_only).load(), 42);
    self.expect(as::atomic_ref<const volatile int>(*changing).load(), 42);
    as::store(changing, 43);
    as::wait(read_only, 42);
    self.expect(as::exchange(changing, 0), 43);
  });
}

// The orders arrive as kernel arguments, so the choice is really made at run time.
void run_time_orders() {
  const as::memory_order loads[] = {as::memory_order_relaxed, as::memory_order_consume,
                                    as::memory_order_acquire, as::memory_order_seq_cst};
  const as::memory_order stores[] = {as::memory_order_relaxed, as::memory_order_release,
                                     as::memory_order_seq_cst};
  const as::memory_order updates[] = {as::memory_order_relaxed, as::memory_order_consume,
                                      as::memory_order_acquire, as::memory_order_release,
                                      as::memory_order_acq_rel, as::memory_order_seq_cst};
  const Buffer<int> cells(1);
  for (unsigned i = 0; i < 24; ++i) {
    launch({1, 1}, cells, loads[i / 6], stores[i % 3], updates[i % 6],
           [] SUITE_DEVICE(Thread self, int* cell, as::memory_order load, as::memory_order store,
                           as::memory_order update) {
             const as::atomic_ref<int, as::thread_scope_device> reference(*cell);
             reference.store(1, store);
             reference.store_add(2, store);
             self.expect(reference.load(load), 3);
             self.expect(reference.fetch_add(1, update), 3);
             self.expect(as::exchange(cell, 5, update, as::scope::block), 4);
             int expected = 0;
             self.check(!reference.compare_exchange_strong(expected, 6, update, load));
             self.check(reference.compare_exchange_strong(expected, 6, update));
             as::atomic_thread_fence(update);
             as::atomic_thread_fence(update, as::thread_scope_block);
             as::atomic_signal_fence(update);
             self.expect(reference.load(), 6);
           });
  }
}

template <class... Options>
SUITE_DEVICE void add_with(Thread self, int* cell, const Options&... options) {
  const int before = as::load(cell);
  self.expect(as::add_fetch(cell, 1, options...), before + 1);
}

template <class Success, class Failure>
SUITE_DEVICE void compare_with(Thread self, int* cell, Success success, Failure failure) {
  int expected = -1;
  self.check(!as::compare_exchange_strong(cell, expected, 0, success, as::on_failure(failure)));
  self.check(as::compare_exchange_strong(cell, expected, expected + 1, as::on_failure(failure), success));
}

void tags_in_any_order() {
  const Buffer<int> cells(1);
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, int* cell) {
    add_with(self, cell, as::order::relaxed, as::scope::thread);
    add_with(self, cell, as::scope::warp, as::order::acquire);
    add_with(self, cell, as::space::global, as::scope::block, as::order::release);
    add_with(self, cell, as::policy::contended, as::order::acq_rel, as::scope::cluster);
    add_with(self, cell, as::policy::keep_subnormals, as::space::device_memory, as::policy::contended);
    compare_with(self, cell, as::order::relaxed, as::order::acquire);
    compare_with(self, cell, as::order::release, as::order::relaxed);
    compare_with(self, cell, as::order::acq_rel, as::order::seq_cst);
    as::fence(as::order::release, as::scope::block);
    as::fence(as::scope::cluster, as::order::acquire);
    as::fence(as::order::relaxed);
    as::fence();
    as::store_op<as::op::add>(cell, 2);
    self.expect(as::fetch_op<as::op::bit_xor>(cell, 1), 10);
    self.expect(as::op_fetch<as::op::sub>(cell, 1, as::order::relaxed), 10);
  });
}

void pointers_and_floats() {
  const Buffer<double> array(8);
  const Buffer<as::atomic<double*>> pointers(1);
  launch({1, 1}, pointers, array, [] SUITE_DEVICE(Thread self, as::atomic<double*> * cursor, double* first) {
    *cursor = first;
    self.expect((*cursor)++, first);
    self.expect(*cursor += 4, first + 5);
    self.expect(cursor->fetch_sub(-2), first + 5);
    self.expect(--*cursor, first + 6);
    self.expect(cursor->min_fetch(first + 2), first + 2);
    const as::atomic_ref<double> number(*first);
    self.expect(number += 1.5, 1.5);
    self.expect(number *= 4, 6);
    self.expect(number -= 1, 5);
    self.expect(number /= 2, 2.5);
  });
}

void c_style_functions() {
  const Buffer<as::atomic<int>> cells(1);
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, as::atomic<int> * cell) {
    constexpr auto relaxed = as::memory_order_relaxed;
    as::atomic_init(cell, 1);
    self.check(as::atomic_is_lock_free(cell));
    self.expect(as::atomic_load(cell), 1);
    as::atomic_store(cell, 2);
    self.expect(as::atomic_load_explicit(cell, relaxed), 2);
    as::atomic_store_explicit(cell, 3, relaxed);
    self.expect(as::atomic_exchange(cell, 4), 3);
    self.expect(as::atomic_exchange_explicit(cell, 5, relaxed), 4);
    int expected = 0;
    self.check(!as::atomic_compare_exchange_strong(cell, &expected, 6));
    self.check(as::atomic_compare_exchange_strong_explicit(cell, &expected, 6, relaxed, relaxed));
    while (!as::atomic_compare_exchange_weak(cell, &expected, 7)) continue;
    self.expect(expected, 6);
    while (!as::atomic_compare_exchange_weak_explicit(cell, &expected, 8, relaxed, relaxed)) continue;
    self.expect(as::atomic_fetch_add(cell, 4), 8);
    self.expect(as::atomic_fetch_add_explicit(cell, 4, relaxed), 12);
    self.expect(as::atomic_fetch_sub(cell, 1), 16);
    self.expect(as::atomic_fetch_and(cell, 6), 15);
    self.expect(as::atomic_fetch_or_explicit(cell, 3, relaxed), 6);
    self.expect(as::atomic_fetch_xor(cell, 2), 7);
    self.expect(as::atomic_fetch_max(cell, 9), 5);
    self.expect(as::atomic_fetch_min_explicit(cell, 8, relaxed), 9);
    as::atomic_store_add(cell, 3);
    as::atomic_store_sub_explicit(cell, 1, relaxed);
    as::atomic_wait(cell, 0);
    as::atomic_wait_explicit(cell, 0, relaxed);
    as::atomic_notify_one(cell);
    as::atomic_notify_all(cell);
    self.expect(cell->load(), 10);
  });
}

void flag_members() {
  const Buffer<as::atomic_flag> flags(1);
  launch({1, 1}, flags, [] SUITE_DEVICE(Thread self, as::atomic_flag * flag) {
    const as::atomic_flag fresh{};
    self.check(!fresh.test());
    self.check(!flag->test_and_set());
    self.check(flag->test(as::memory_order_acquire));
    self.check(flag->test_and_set(as::order::acquire, as::scope::device));
    flag->wait(false);
    flag->clear(as::memory_order_release);
    flag->notify_all();
    self.check(!as::atomic_flag_test(flag));
    self.check(!as::atomic_flag_test_and_set(flag));
    self.check(as::atomic_flag_test_explicit(flag, as::memory_order_relaxed));
    as::atomic_flag_wait(flag, false);
    as::atomic_flag_clear(flag);
    as::atomic_flag_wait_explicit(flag, true, as::memory_order_acquire);
    self.check(!as::atomic_flag_test_and_set_explicit(flag, as::memory_order_acq_rel));
    as::atomic_flag_clear_explicit(flag, as::memory_order_release);
    as::atomic_flag_notify_one(flag);
    as::atomic_flag_notify_all(flag);
    self.check(!flag->test());
  });
}

void one_thread_sets_a_flag() {
  const Buffer<as::atomic_flag> flags(1);
  const Buffer<int> winners(1);
  launch({2, 64}, flags, winners, [] SUITE_DEVICE(Thread, as::atomic_flag * flag, int* count) {
    if (!flag->test_and_set()) as::store_add(count, 1);
  });
  expect(winners[0], 1);
}

#if SUITE_GPU
void atomic_in_shared_memory() {
  launch({2, 251}, [] SUITE_DEVICE(Thread self) {
    SUITE_SHARED(counter, as::atomic<unsigned, as::thread_scope_block>);
    SUITE_SHARED(sum, as::atomic<double, as::thread_scope_block>);
    if (self.id % 251 == 0) {
      counter = 0;
      sum = 0;
    }
    sync_block();
    ++counter;
    sum.store_add(0.5, as::order::relaxed, as::policy::contended);
    sync_block();
    self.expect(counter.load(), 251);
    self.expect(sum.load(), 125.5);
  });
}
#endif

using Relaxed = as::order::relaxed_t;

const Scenario scenarios[] = {
    {"members of atomic", atomic_members<as::atomic<int>>},
    {"members of a volatile atomic with defaults",
     atomic_members<volatile as::atomic<int, as::thread_scope_block, Relaxed>>},
    {"members of atomic_ref", reference_members<as::atomic_ref<int>>},
    {"members of a volatile atomic_ref with defaults",
     reference_members<as::atomic_ref<volatile int, as::thread_scope_device, Relaxed, as::space::global_t>>},
    {"construction", construction},
    {"const and volatile objects", qualified_objects},
    {"orders given at run time", run_time_orders},
    {"tags in any order and by reference", tags_in_any_order},
    {"operators on pointers and floats", pointers_and_floats},
    {"the C-style functions", c_style_functions},
    {"members of atomic_flag", flag_members},
    {"one thread sets a flag", one_thread_sets_a_flag},
#if SUITE_GPU
    {"an atomic in shared memory", atomic_in_shared_memory},
#endif
};

}  // namespace
}  // namespace suite
