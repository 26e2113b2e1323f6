// What HIP says of the device.
#include "device/launch.hpp"
#include "hip/runtime.hpp"

using namespace emulator;

namespace {

int value_of(hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeMultiprocessorCount: return settings().processors;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return most_shared_bytes;
    case hipDeviceAttributeWarpSize: return lanes_of_program();
    case hipDeviceAttributeMemoryPoolsSupported: return 1;
    default: unknown("the device's attribute " + std::to_string(attribute));
  }
}

}  // namespace

hipError_t hipGetDeviceCount(int* count) {
  *count = 1;
  return hipSuccess;
}

hipError_t hipGetDevice(int* device) {
  *device = 0;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) { return remember(device == 0 ? hipSuccess : hipErrorInvalidDevice); }

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return call([&] {
    if (device != 0) return hipErrorInvalidDevice;
    *value = value_of(attribute);
    return hipSuccess;
  });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return call([&] {
    if (device != 0) return hipErrorInvalidDevice;
    *properties = {};
    std::strcpy(properties->name, "emulator");
    properties->multiProcessorCount = value_of(hipDeviceAttributeMultiprocessorCount);
    properties->sharedMemPerBlock = value_of(hipDeviceAttributeMaxSharedMemoryPerBlock);
    properties->warpSize = value_of(hipDeviceAttributeWarpSize);
    return hipSuccess;
  });
}
