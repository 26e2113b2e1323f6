#include "device/allocations.hpp"

#include <array>
#include <cstdlib>
#include <map>
#include <utility>

namespace emulator {
namespace {

constexpr u64 alignment = 256;
constexpr u64 largest_allocation = u64{4} << 30;

/// It is never destroyed, since a program's own destructors may still free memory.
std::map<u64, Allocation>& by_start() {
  static auto* const all = new std::map<u64, Allocation>;
  return *all;
}

/// The lanes of an instruction nearly always reach the same allocation.
Allocation latest;

/// A block is given back only after several later ones, so that a stale pointer does not reach the next
/// launch's memory.
void free_later(void* memory) {
  static std::array<void*, 8> waiting{};
  static std::size_t oldest = 0;
  std::free(std::exchange(waiting[oldest++ % waiting.size()], memory));
}

}  // namespace

u8* allocate(std::size_t bytes) {
  static u32 last_id = 0;
  if (bytes > largest_allocation) return nullptr;
  const u64 size = (bytes + 3) / 4 * 4;
  // The gap keeps a small overrun from landing in the next allocation.
  auto* const memory = static_cast<u8*>(std::aligned_alloc(alignment, (size / alignment + 2) * alignment));
  if (memory == nullptr) return nullptr;
  std::memset(memory, garbage_byte, size);
  const auto start = reinterpret_cast<u64>(memory);
  by_start()[start] = {start, size, ++last_id};
  return memory;
}

bool release(void* memory) {
  if (by_start().erase(reinterpret_cast<u64>(memory)) == 0) return false;
  latest = {};
  free_later(memory);
  return true;
}

std::optional<Allocation> allocation_at(u64 address) {
  auto next = by_start().upper_bound(address);
  if (next == by_start().begin() || !(--next)->second.holds(address, 1)) return std::nullopt;
  return next->second;
}

u8* in_global_memory(u64 address, std::size_t bytes) {
  if (!latest.holds(address, bytes)) latest = allocation_at(address).value_or(Allocation{});
  if (!latest.holds(address, bytes)) {
    throw Fault("an access of " + std::to_string(bytes) + " bytes at " + hex(address) +
                " is outside every allocation");
  }
  return reinterpret_cast<u8*>(address);
}

}  // namespace emulator
