// Names for numbers, and the few helpers that every part uses.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace emulator {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using f16 = _Float16;
using f32 = float;
using f64 = double;

/// Stops the running kernel.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Registers and memory start as this, so that code which relies on zeros goes wrong.
inline constexpr u8 garbage_byte = 0xCD;
inline constexpr u32 garbage = 0x01010101U * garbage_byte;

template <class T>
T read_at(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void write_at(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

inline std::string hex(u64 number) {
  char text[24];
  std::snprintf(text, sizeof text, "0x%llx", static_cast<unsigned long long>(number));
  return text;
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

/// Removes the first occurrence, and says whether there was one.
inline bool remove(std::string& text, std::string_view part) {
  const std::size_t at = text.find(part);
  if (at != text.npos) text.erase(at, part.size());
  return at != text.npos;
}

inline bool remove_prefix(std::string& text, std::string_view prefix) {
  return text.starts_with(prefix) && remove(text, prefix);
}

}  // namespace emulator
