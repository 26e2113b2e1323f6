# yaml-language-server: $schema=../spec.schema.json
#
# macros.hpp. A macro takes the first spelling whose compiler matches. Conditions use only what the
# compiler itself predefines, so the order of includes cannot matter.
version: 2

compilers:
  nvcc_device: (defined(__NVCC__) || defined(__CUDACC_RTC__)) && defined(__CUDA_ARCH__)
  nvcc: (defined(__NVCC__) && defined(__CUDACC__)) || defined(__CUDACC_RTC__)
  nvcxx_cuda: defined(__NVCOMPILER) && defined(__CUDACC__)
  clang_gpu: defined(__clang__) && (defined(__CUDA__) || defined(__HIP__))
  device: defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
  clang_or_nvcxx: defined(__clang__) || defined(__NVCOMPILER)
  msvc: defined(_MSC_VER)
  gnu: defined(__GNUC__) || defined(__clang__)

macros:
  HOST_DEVICE:
    doc: Makes a function callable from both host and device code.
    spellings: {nvcc: &both __host__ __device__, nvcxx_cuda: *both, clang_gpu: "__attribute__((host, device))"}
  FORCE_INLINE:
    doc: Inlines a function at every optimisation level.
    spellings: {nvcc: __forceinline__, msvc: __forceinline, gnu: &always_inline inline __attribute__((always_inline))}
    otherwise: inline
  FORCE_INLINE_GPU:
    doc: Forces inlining in device code, and leaves it to the compiler on the host.
    spellings: {nvcc_device: __forceinline__, device: *always_inline}
    otherwise: inline
  # CUDA's and HIP's headers make `__noinline__` a macro, so the attribute has its short name.
  NO_INLINE:
    doc: Keeps a function out of line.
    spellings: {nvcc_device: &noinline __attribute__((noinline)), msvc: __declspec(noinline), gnu: *noinline}
  NO_INLINE_GPU:
    doc: Keeps a function out of line in device code alone.
    spellings: {device: *noinline}
  RESTRICT:
    doc: Promises that nothing else reaches the memory behind a pointer.
    spellings: {msvc: __restrict, nvcc: __restrict__, gnu: __restrict__}
  UNROLL:
    doc: Asks for the next loop to be unrolled.
    spellings: {device: &unroll _Pragma("unroll"), nvcc: "", clang_or_nvcxx: *unroll, gnu: _Pragma("GCC unroll 16")}
  NO_EXEC_CHECK:
    doc: Lets the next host-and-device template call a function that exists on one side only.
    spellings: {nvcc: _Pragma("nv_exec_check_disable")}
  STRIDED:
    doc: The offset of element `i` for a 32-bit stride, as a `size_t` that does not wrap at 32 bits.
    parameters: [i, stride]
    otherwise: (static_cast<decltype(sizeof 0)>(i) * static_cast<unsigned>(stride))
  STRIDED_WIDE:
    doc: The offset of element `i` for a 64-bit stride, as a `size_t`.
    parameters: [i, stride]
    otherwise: (static_cast<decltype(sizeof 0)>(i) * static_cast<decltype(sizeof 0)>(stride))
