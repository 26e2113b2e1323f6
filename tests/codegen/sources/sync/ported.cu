// The same kernel, on libcu++'s classes and on this library's.
#include <atomsmith/sync.hpp>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/semaphore>

struct count_phases {
  int* phases;
  __host__ __device__ void operator()() const noexcept { ++*phases; }
};

#define WRITTEN_FOR(lib)                                                                          \
  __global__ void for_##lib(lib::counting_semaphore<lib::thread_scope_device, 8>* seats,          \
                            lib::latch<lib::thread_scope_device>* latch,                          \
                            lib::barrier<lib::thread_scope_device, count_phases>* grid, int* n) { \
    __shared__ lib::barrier<lib::thread_scope_block> block;                                       \
    if (threadIdx.x == 0) init(&block, blockDim.x), init(grid, 1, count_phases{n});               \
    __syncthreads();                                                                              \
    lib::barrier<lib::thread_scope_block>::arrival_token token = block.arrive();                  \
    block.wait(cuda::std::move(token));                                                           \
    block.wait_parity(false);                                                                     \
    *n = block.try_wait_for(block.arrive(), cuda::std::chrono::nanoseconds(5));                   \
    grid->arrive_and_drop();                                                                      \
    if (seats->try_acquire_for(cuda::std::chrono::microseconds(1))) seats->release(seats->max()); \
    *n = seats->try_acquire_until(cuda::std::chrono::system_clock::now());                        \
    lib::binary_semaphore<lib::thread_scope_thread> own(1);                                       \
    own.acquire();                                                                                \
    latch->count_down(2);                                                                         \
    if (!latch->try_wait()) latch->arrive_and_wait();                                             \
  }

// libcu++'s own barrier needs this to be `__shared__`.
#pragma nv_diag_suppress static_var_with_dynamic_init
WRITTEN_FOR(cuda)
#pragma nv_diag_default static_var_with_dynamic_init
WRITTEN_FOR(atomsmith)
