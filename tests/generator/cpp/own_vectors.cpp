#include <atomsmith/half.hpp>
#include <atomsmith/span.hpp>
int main() {
  Half4 four{};
  atomsmith::store_twice(&four, Half4{{1, 2, 3, 4}});
  _Float16 cells[16] = {}, values[11];
  for (_Float16& value : values) value = 3;
  atomsmith::atomic_span<_Float16>(cells).store_twice(1, values, 11);
  return four.parts[3] == 8 && cells[0] == 0 && cells[11] == 6 && cells[12] == 0 ? 0 : 1;
}
