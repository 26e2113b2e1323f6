// Allocations, pools, copies and fills. Pinned memory is the same as the device's own.
#include <memory>

#include "device/allocations.hpp"
#include "hip/runtime.hpp"

using namespace emulator;

struct ihipMemPoolHandle_t {};

namespace {

hipError_t allocate_into(void** memory, std::size_t bytes) {
  *memory = allocate(bytes);
  return *memory != nullptr ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t release_checked(void* memory) {
  return memory == nullptr || release(memory) ? hipSuccess : hipErrorInvalidValue;
}

void check_range(const void* start, std::size_t bytes, bool must_be_on_device) {
  const auto address = reinterpret_cast<u64>(start);
  if (bytes > 0 && (must_be_on_device || allocation_at(address))) in_global_memory(address, bytes);
}

}  // namespace

hipError_t hipMalloc(void** memory, std::size_t bytes) {
  return call([&] {
    const hipError_t status = check_against_captures();
    return status == hipSuccess ? allocate_into(memory, bytes) : status;
  });
}

hipError_t hipFree(void* memory) {
  return call([&] {
    const hipError_t status = check_against_captures();
    return status == hipSuccess ? release_checked(memory) : status;
  });
}

hipError_t hipHostMalloc(void** memory, std::size_t bytes, unsigned) { return hipMalloc(memory, bytes); }

hipError_t hipHostFree(void* memory) { return hipFree(memory); }

hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties) {
  if (properties->location.id != 0) return remember(hipErrorInvalidDevice);
  *pool = new ihipMemPoolHandle_t;
  return hipSuccess;
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr, void*) {
  return remember(pool != nullptr ? hipSuccess : hipErrorInvalidValue);
}

hipError_t hipMallocFromPoolAsync(void** memory, std::size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return call([&] {
    const hipError_t status = pool != nullptr ? allocate_into(memory, bytes) : hipErrorInvalidValue;
    if (status != hipSuccess || !is_capturing(stream)) return status;
    // A graph keeps the memory for as long as it exists, but not its contents from one replay to the next.
    const std::shared_ptr<u8> kept(static_cast<u8*>(*memory), Releaser());
    return submit(stream, [kept, bytes] { std::memset(kept.get(), garbage_byte, bytes); });
  });
}

hipError_t hipFreeAsync(void* memory, hipStream_t stream) {
  return call([&] { return is_capturing(stream) ? hipSuccess : release_checked(memory); });
}

hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return call([&] {
    if (attribute != HIP_POINTER_ATTRIBUTE_BUFFER_ID)
      throw Fault("the emulator knows only a pointer's buffer id");
    const auto allocation = allocation_at(reinterpret_cast<u64>(pointer));
    if (!allocation) return hipErrorInvalidValue;
    write_at(value, allocation->id);
    return hipSuccess;
  });
}

hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  return call([&] {
    return submit(stream, [=] {
      check_range(to, bytes, kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToDevice);
      check_range(from, bytes, kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice);
      if (bytes > 0) std::memmove(to, from, bytes);
    });
  });
}

hipError_t hipMemsetAsync(void* memory, int byte, std::size_t bytes, hipStream_t stream) {
  return call([&] {
    return submit(stream, [=] {
      check_range(memory, bytes, true);
      if (bytes > 0) std::memset(memory, byte, bytes);
    });
  });
}

hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind) {
  return hipMemcpyAsync(to, from, bytes, kind, nullptr);
}

hipError_t hipMemset(void* memory, int byte, std::size_t bytes) {
  return hipMemsetAsync(memory, byte, bytes, nullptr);
}
