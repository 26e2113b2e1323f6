#include <cstdlib>
#include <string>

#include "harness/platform.hpp"
#include "launch.hpp"

namespace suite {
namespace {

Platform query() {
  const sycl::device device = queue().get_device();
  auto* const lanes = static_cast<unsigned*>(allocate(sizeof(unsigned), true));
  run_in_shape({1}, {64}, [lanes](unsigned, unsigned thread) {
    const auto own = sycl::ext::oneapi::this_work_item::get_sub_group();
    if (thread == 0) *lanes = unsigned(own.get_max_local_range()[0]);
  });
  const Platform found{true,           true,   false,
                       false,          *lanes, device.get_info<sycl::info::device::max_compute_units>(),
                       device.is_cpu()};
  release(lanes, true);

  // Intel's runtime for CPUs takes the size of its sub-groups from this variable.
  const char* const asked = std::getenv("CL_CONFIG_CPU_VECTORIZER_MODE");
  if (device.is_cpu() && asked != nullptr && asked != std::to_string(found.lanes))
    fault("the sub-groups are not of the size that was asked for");
  return found;
}

}  // namespace

sycl::queue& queue() {
  static auto* const only = new sycl::queue;
  return *only;
}

const Platform& platform() {
  static const Platform device = query();
  return device;
}

void* allocate(std::size_t bytes, bool pinned) {
  const std::size_t padded = bytes / 4 * 4 + 4;
  void* const memory =
      sycl::aligned_alloc(256, padded, queue(), pinned ? sycl::usm::alloc::host : sycl::usm::alloc::device);
  if (memory == nullptr) fault("the device has no memory left");
  zero_bytes(memory, padded);
  return memory;
}

void release(void* memory, bool /*pinned*/) {
  queue().wait();
  sycl::free(memory, queue());
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  finish();
  queue().memcpy(to, from, bytes).wait_and_throw();
}

void zero_bytes(void* memory, std::size_t bytes) {
  finish();
  queue().memset(memory, 0, bytes).wait_and_throw();
}

void finish() { queue().wait_and_throw(); }

}  // namespace suite
