// What differs between hosts: the sizes of pointers, `long`, `wchar_t` and `long double`, and the alignment
// of 8-byte types.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/scatter.hpp>
#include <atomsmith/sync.hpp>
#include <limits>

#include "../scenarios/scenario.hpp"

namespace suite {
namespace {

static_assert(as::atomic<Bits>::is_always_lock_free == has_wide_atomics);
static_assert(as::atomic_ref<long long>::required_alignment == 8);

// The library's own 8-byte cells must be aligned wherever they stand.
static_assert(alignof(as::atomic<long long>) == 8 && alignof(as::atomic<double>) == 8);
static_assert(alignof(as::fixed_sum<double, 0>) == 8 && alignof(as::barrier<>) == 8);
static_assert(alignof(as::block_combiner<as::op::add, double>::storage) == 8);
static_assert(alignof(as::detail::scatter::cpu<void>) == 8);

void pointers_move_by_elements() {
  struct Odd {
    char bytes[12];
  };
  const Buffer<Odd> items(400);
  Odd* const first = items.data();
  // A cell that was taken for a wider one would spoil its neighbour.
  const Buffer<Odd*> plain{first, first, first};
  as::atomic<Odd*> owned{first + 399};
  launch({1, 64}, plain, &owned, [](Thread, Odd** cells, as::atomic<Odd*>* object) {
    as::atomic_ref<Odd*>(cells[1]) += 5;
    as::fetch_add(cells + 1, -2);
    object->fetch_sub(2);
    --*object;
  });
  expect_all(plain.read(), {first, first + 192, first});
  expect(owned.load(), first + 207);
  expect(owned.fetch_max(first + 300), first + 207);
  expect(owned.fetch_min(first + 1), first + 300);
  expect(++owned, first + 2);
}

template <class T>
void has_its_own_width_and_sign() {
  using limits = std::numeric_limits<T>;
  const Buffer<T> cells{7, limits::max(), 7};
  T* const cell = cells.data() + 1;
  expect(as::add_fetch(cell, 1), limits::min());
  expect(as::max_fetch(cell, T(-1)), T(-1));
  expect(as::min_fetch(cell, 1), limits::is_signed ? T(-1) : T(1));
  expect(cells[0], 7);
  expect(cells[2], 7);
}

template <class Reference>
void adds_what_a_double_would_lose(long double* cell, Reference reference) {
  // POWER's format is a pair of doubles, whose epsilon is the least double.
  constexpr long double term = std::numeric_limits<long double>::digits > 53 ? 0x1p-60L : 0x1p-50L;
  *cell = 1;
  launch({1, 64}, [reference](Thread) { reference += term; });
  long double expected = 0;
  check(!reference.compare_exchange_strong(expected, 0) && expected == 1 + 64 * term, "the sum");
  check(reference.compare_exchange_strong(expected, -2) && reference.fetch_max(-3) == -2, "the swap");
  check(reference.min_fetch(-4) == -4 && reference.mul_fetch(0.5L) == -2, "the minimum and the product");
}

template <class T = long double>
void long_double_has_arithmetic() {
  const Buffer<T> cell(1);
  const Buffer<as::lock_table<>> table(1);
  adds_what_a_double_would_lose(cell.data(), as::atomic_ref<T>(*cell.data(), *table.data()));
  if constexpr (as::atomic<T>::is_always_lock_free) {
    adds_what_a_double_would_lose(cell.data(), as::atomic_ref<T>(*cell.data()));
  }
}

void an_index_is_not_cut_to_the_width_of_an_address() {
  const long long index[] = {1, (1LL << 32) + 1};
  int counts[2] = {};
  const auto status = as::scatter_count(as::on_cpu{}, counts, 2, index, 2);
  check(status.error() == as::scatter_error::bad_index && counts[1] <= 1, "the second index is refused");
}

const Scenario scenarios[] = {
    {"pointers move by elements", pointers_move_by_elements},
    {"long has its own width and sign", has_its_own_width_and_sign<long>},
    {"unsigned long has its own width and sign", has_its_own_width_and_sign<unsigned long>},
    {"wchar_t has its own width and sign", has_its_own_width_and_sign<wchar_t>},
    {"char has its own width and sign", has_its_own_width_and_sign<char>},
    {"long double has arithmetic", long_double_has_arithmetic<>},
    {"an index is not cut to the width of an address", an_index_is_not_cut_to_the_width_of_an_address},
};

}  // namespace
}  // namespace suite
