// What LLVM's tools print about an ELF file of AMD code.
#pragma once

#include <map>
#include <span>

#include "device/kernel.hpp"

namespace emulator {

struct Metadata {
  /// Such as `gfx942`.
  std::string processor;
  std::map<std::string, Kernel> kernels;
};

struct Line {
  u64 offset = 0;
  u32 bytes = 0;
  std::string text;
};

Metadata read_metadata(std::span<const u8> elf);
std::vector<Line> disassemble(std::span<const u8> elf, int lanes);

}  // namespace emulator
