#include <omp.h>

#include <cstdint>
#include <map>
#include <thread>
#include <vector>

#include "harness/platform.hpp"
#include "launch.hpp"

// An extension of LLVM's, which its omp.h does not declare.
extern "C" void* llvm_omp_target_alloc_host(std::size_t bytes, int device);
extern "C" void llvm_omp_target_free_host(void* memory, int device);

namespace suite {
namespace {

constexpr std::uintptr_t alignment = 256;

struct Allocation {
  void* start;
  std::size_t bytes;
  bool pinned;
};

/// By the aligned address within each.
std::map<std::uintptr_t, Allocation> allocations;

int device() { return omp_get_default_device(); }

int owner(const void* memory) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return omp_get_initial_device();
  const auto& [first, allocation] = *--found;
  return address < first + allocation.bytes && !allocation.pinned ? device() : omp_get_initial_device();
}

Platform query() {
#ifdef SUITE_OFFLOAD_TO_GPU
  const Platform found{true, omp_get_num_devices() > 0, false, false, 1, 0};
  if (!found.is_present) return found;
#else
  const Platform found{false, true, false, false, 1, std::thread::hardware_concurrency()};
#endif
  bool on_host = true;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  if (on_host) fault("a target region was not offloaded");
  return found;
}

}  // namespace

const Platform& platform() {
  static const Platform device = query();
  return device;
}

void* allocate(std::size_t bytes, bool pinned) {
  const std::size_t padded = (bytes + 3) / 4 * 4;
  void* const start = (pinned ? llvm_omp_target_alloc_host : omp_target_alloc)(padded + alignment, device());
  if (start == nullptr) fault("the device has no memory left");
  const std::uintptr_t first = (reinterpret_cast<std::uintptr_t>(start) + alignment - 1) & -alignment;
  allocations[first] = {start, padded, pinned};
  zero_bytes(reinterpret_cast<void*>(first), padded);
  return reinterpret_cast<void*>(first);
}

void release(void* memory, bool pinned) {
  if (const auto found = allocations.extract(reinterpret_cast<std::uintptr_t>(memory)))
    (pinned ? llvm_omp_target_free_host : omp_target_free)(found.mapped().start, device());
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0 && omp_target_memcpy(to, from, bytes, 0, 0, owner(to), owner(from)) != 0)
    fault("a copy to or from the device failed");
}

void zero_bytes(void* memory, std::size_t bytes) {
  copy_bytes(memory, std::vector<char>(bytes).data(), bytes);
}

// A `target` region waits for itself.
void finish() {}

#pragma omp begin declare target

static unsigned arrivals, meetings[most_workers];

void keep_pace() {
  constexpr int longest_spin = 2000;
  const unsigned everyone = ++meetings[omp_get_thread_num()] * omp_get_num_threads();
  __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELAXED);
  for (int spin = 0; spin < longest_spin; ++spin) {
    if (__atomic_load_n(&arrivals, __ATOMIC_RELAXED) >= everyone) return;
  }
}

#pragma omp end declare target

void restart_pace() {
#pragma omp target
  {
    arrivals = 0;
    for (unsigned& count : meetings) count = 0;
  }
}

}  // namespace suite
