// Streams, launches and memory through HIP's runtime. ../runtime.hpp says what each must do.
#pragma once

// Under -nogpuinc, clang leaves out its wrapper, without which HIP's header does not compile.
#if defined(__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__) && !defined(__HIPCC_RTC__) && !defined(ATOMSMITH_DETAIL_RUNTIME)
#  define ATOMSMITH_DETAIL_RUNTIME stream_runtime<hip::vendor<this_file>>
#  define ATOMSMITH_DETAIL_API(name) hip##name

#  include <hip/hip_runtime.h>

#  include "../stream_runtime.hpp"

namespace atomsmith::detail::hip {

template <class File>
struct vendor {
  static constexpr auto processors = hipDeviceAttributeMultiprocessorCount,
                        shared_bytes = hipDeviceAttributeMaxSharedMemoryPerBlock,
                        has_pools = hipDeviceAttributeMemoryPoolsSupported;
  static constexpr bool pools_survive_reset = false;

  static bool is_per_thread(hipStream_t stream) {
#  ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
    if (stream == nullptr) return true;
#  endif
    return stream == hipStreamPerThread;
  }

  static hipError_t identify(void* memory, bits64& id) {
    id = 0;  // HIP may write only the lower half.
    const hipError_t status = hipPointerGetAttribute(&id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, memory);
    if (status != hipErrorInvalidValue) return status;
    id = gone;
    static_cast<void>(hipGetLastError());
    return hipSuccess;
  }

  template <unsigned Threads, class Body>
  static hipError_t launch(hipStream_t stream, unsigned blocks, size_t bytes, Body& body) {
    void* arguments[] = {&body};
    return hipLaunchKernel(reinterpret_cast<const void*>(&run_body<Threads, Body>), dim3(blocks), dim3(Threads),
                           arguments, bytes, stream);
  }
};

}  // namespace atomsmith::detail::hip
#endif
