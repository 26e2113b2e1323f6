// Streams, launches and memory through CUDA's runtime. ../runtime.hpp says what each must do.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__) && !defined(ATOMSMITH_DETAIL_RUNTIME)
#  define ATOMSMITH_DETAIL_RUNTIME cuda::runtime<this_file>
#  define ATOMSMITH_DETAIL_API(name) cuda##name

#  include <cuda.h>
#  include <cuda_runtime.h>

#  include "../stream_runtime.hpp"

namespace atomsmith::detail::cuda {

template <class File>
struct vendor {
  static constexpr auto processors = cudaDevAttrMultiProcessorCount,
                        shared_bytes = cudaDevAttrMaxSharedMemoryPerBlockOptin,
                        has_pools = cudaDevAttrMemoryPoolsSupported;
  static constexpr bool pools_survive_reset = true;

  static bool is_per_thread(cudaStream_t stream) {
#  ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (stream == nullptr) return true;
#  endif
    return stream == cudaStreamPerThread;
  }

  static cudaError_t identify(void* memory, bits64& id) {
    static const auto ask = reinterpret_cast<decltype(&cuPointerGetAttribute)>(from_driver("cuPointerGetAttribute"));
    if (ask == nullptr) return cudaErrorInsufficientDriver;
    const auto is_found = [&] {
      return ask(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, address_value(memory)) == CUDA_SUCCESS;
    };
    if (is_found()) return cudaSuccess;
    // The thread may only lack a context, which this gives it.
    const cudaError_t status = cudaFree(nullptr);
    if (!is_found()) id = gone;
    return status;
  }

  template <unsigned Threads, class Body>
  static cudaError_t launch(cudaStream_t stream, unsigned blocks, size_t bytes, Body& body) {
    const auto* const kernel = reinterpret_cast<const void*>(&run_body<Threads, Body>);
    const cudaError_t status = bytes > size_t{48} * 1024 ? allow_shared(kernel) : cudaSuccess;
    void* arguments[] = {&body};
    return status != cudaSuccess ? status
                                 : cudaLaunchKernel(kernel, dim3(blocks), dim3(Threads), arguments, bytes, stream);
  }

 private:
  /// This way, users need not link the driver's library.
  static void* from_driver(const char* name) {
    void* function = nullptr;
#  if CUDART_VERSION >= 12050
    static_cast<void>(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
#  else
    static_cast<void>(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#  endif
    return function;
  }

  /// Always allows the most, since another thread may be about to launch the same kernel.
  static cudaError_t allow_shared(const void* kernel) {
    int number = 0, most = 0;
    cudaError_t status = cudaGetDevice(&number);
    if (status == cudaSuccess) status = cudaDeviceGetAttribute(&most, shared_bytes, number);
    return status != cudaSuccess ? status
                                 : cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
  }
};

template <class File>
struct runtime : stream_runtime<vendor<File>> {
  template <class Bits>
  static ATOMSMITH_DETAIL_FN Bits read_once(const Bits* address) {
#  ifdef __CUDA_ARCH__
    using word = choose_t<sizeof(Bits) == 16, ulonglong2, Bits>;
    return detail::bit_cast<Bits>(__ldcs(reinterpret_cast<const word*>(address)));
#  else
    return detail::read(address);
#  endif
  }
};

}  // namespace atomsmith::detail::cuda
#endif
