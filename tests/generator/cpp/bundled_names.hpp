#pragma once
struct Byte {
  unsigned char bits;
};
namespace c10 {
struct Half {
  unsigned short x;
};
}  // namespace c10
