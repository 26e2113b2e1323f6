// A static function whose frame is both over-aligned and of variable size makes clang keep its base in rbx.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;
__extension__ using wide = unsigned __int128;
constexpr wide both_halves = (wide{3} << 64) + 5;

__attribute__((noinline)) void escape(void* memory) { __asm__ volatile("" : : "r"(memory) : "memory"); }

__attribute__((noinline)) static bool update(wide* elsewhere, unsigned bytes) {
  alignas(64) wide local[2] = {1, 7};
  escape(__builtin_alloca(bytes));
  escape(local);
  as::fetch_add(elsewhere, both_halves);
  as::fetch_add(&local[0], both_halves);
  wide expected = 0;
  const bool swapped = as::compare_exchange_strong(&local[0], expected, 9);
  as::store(&local[1], as::load(&local[1]) + as::exchange(&local[0], both_halves));
  return !swapped && expected == both_halves + 1 && local[0] == both_halves && local[1] == both_halves + 8;
}

// Operands that are equal may share a register.
__attribute__((noinline)) bool points_at_itself(wide* cell) {
  const wide self = wide{reinterpret_cast<unsigned long>(cell)} * ((wide{1} << 64) + 1);
  wide expected = self;
  return !as::compare_exchange_strong(cell, expected, self) &&
         as::compare_exchange_strong(cell, expected, self) && as::load(cell) == self;
}

template <class T>
__attribute__((noinline)) bool extremes(T zero) {
  T cell = T(-3);
  const T highest = cell > 0 ? cell : zero;
  as::store_max(&cell, zero);
  return as::fetch_min(&cell, T{0}) == highest && cell == 0;
}

int main(int count, char**) {
  static wide cell = 2;
  const bool updated = update(&cell, static_cast<unsigned>(count)) && cell == both_halves + 2;
  const bool bounded =
      extremes<signed char>(0) && extremes<unsigned short>(0) && extremes(0) && extremes(0UL);
  return updated && points_at_itself(&cell) && bounded ? 0 : 1;
}
