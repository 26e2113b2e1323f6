#include <atomsmith/atomic.hpp>
namespace my {
struct tiny {
  unsigned short bits;
};
}  // namespace my
int main() {
  Byte byte{0x38};
  c10::Half half{0x3C00};
  my::tiny one{0x3F80};
  return atomsmith::add_fetch(&byte, byte).bits == 0x70 && atomsmith::add_fetch(&half, half).x == 0x7800 &&
                 atomsmith::add_fetch(&one, one).bits == 0x4000
             ? 0
             : 1;
}
