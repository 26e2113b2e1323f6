// Every call on pointers as users make them. Each origin stands in the kernel that makes the calls, since
// what a compiler gets wrong depends on what it sees. The kernels have no launch bounds and run 1,024 threads
// a block, so one that takes too many registers fails too.
#include "every_call.hpp"
#include "harness/cluster.hpp"

#if SUITE_CUDA_SYNTAX
#if defined(__NVCC__)
#include <cooperative_groups.h>
#endif

namespace suite {
namespace {

constexpr unsigned threads = 1024;

template <class Cells>
struct Given {
  Cells* global;
  Cells** pointers;
  /// Which way a choice goes, and 7, for sizes that the compiler cannot see.
  unsigned way, seven;
};

/// Room for cells that have no constructor to run.
template <class Cells>
struct alignas(16) Room {
  unsigned words[sizeof(Cells) / 4];

  __device__ Cells* cells() { return reinterpret_cast<Cells*>(words); }
  __device__ void clear() {
    for (unsigned& word : words) word = 0;
  }
  __device__ void copy_to(Cells* out) const {
    for (unsigned i = 0; i < sizeof(Cells) / 4; ++i) reinterpret_cast<unsigned*>(out)[i] = words[i];
  }
};

template <class Cells>
__global__ void shared_or_global(Given<Cells> given) {
  __shared__ Room<Cells> shared;
  if (threadIdx.x == 0) shared.clear();
  sync_block();
  ((given.way == 0 ? shared.cells() : given.global) + given.seven - 7)->call(given.seven);
  sync_block();
  if (threadIdx.x == 0 && given.way == 0) shared.copy_to(given.global);
}

template <class Cells>
__global__ void stack_or_global(Given<Cells> given) {
  Room<Cells> local;
  local.clear();
  (given.way == 0 ? local.cells() : given.global)->call(given.seven);
  if (threadIdx.x == 0 && given.way == 0) local.copy_to(given.global);
}

template <class Cells>
__global__ void dynamic_shared(Given<Cells> given) {
  extern __shared__ __attribute__((aligned(16))) unsigned char bytes[];
  auto* const shared = reinterpret_cast<Room<Cells>*>(bytes + 16 * given.way);
  if (threadIdx.x == 0) shared->clear();
  sync_block();
  shared->cells()->call(given.seven);
  sync_block();
  if (threadIdx.x == 0) shared->copy_to(given.global);
}

template <class Cells>
__global__ void through_memory_and_an_integer(Given<Cells> given) {
  __shared__ Room<Cells> shared;
  if (threadIdx.x == 0) {
    shared.clear();
    given.pointers[0] = shared.cells();
    given.pointers[1] = given.global;
  }
  sync_block();
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  reinterpret_cast<Cells*>(reinterpret_cast<std::uintptr_t>(given.pointers[given.way]) & ~std::uintptr_t(3))
      ->call(given.seven);
  sync_block();
  if (threadIdx.x == 0 && given.way == 0) shared.copy_to(given.global);
}

template <class T>
__device__ T* in_first_block(T* shared) {
#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  return cooperative_groups::this_cluster().map_shared_rank(shared, 0);
#else
  return in_block(shared, 0);
#endif
}

template <class Cells, bool OrGlobal>
__global__ void mapped(Given<Cells> given) {
  __shared__ Room<Cells> shared;
  if (threadIdx.x == 0) shared.clear();
  sync_cluster();
  const bool in_cluster = !OrGlobal || given.way == 0;
  (in_cluster ? in_first_block(shared.cells()) : given.global)->call(given.seven);
  sync_cluster();
  if (threadIdx.x == 0 && blockIdx.x == 0 && in_cluster) shared.copy_to(given.global);
}

/// Runs both ways of a kernel's choice. `callers` is how many threads reach the cells that it leaves in
/// `global`.
template <class Cells>
void both_ways(void (*kernel)(Given<Cells>), unsigned blocks, unsigned callers_first,
               unsigned callers_second) {
  for (const unsigned way : {0u, 1u}) {
    const Buffer<Room<Cells>> global(1);
    const Buffer<Cells*> pointers(2);
    const Given<Cells> given{reinterpret_cast<Cells*>(global.data()), pointers.data(), way, 7};
    if (blocks > 1) {
      launch_in_clusters(kernel, blocks, threads, blocks, given);
    } else {
      kernel<<<1, threads, sizeof(Room<Cells>) + 16>>>(given);
    }
    finish();
    Cells result;
    copy_bytes(&result, global.data(), sizeof(Cells));
    result.verify(way == 0 ? callers_first : callers_second);
  }
}

template <class Cells>
void in_a_block() {
  both_ways(shared_or_global<Cells>, 1, threads, threads);
  both_ways(dynamic_shared<Cells>, 1, threads, threads);
  both_ways(through_memory_and_an_integer<Cells>, 1, threads, threads);
  // A combiner is the whole block's, and so is its target.
  if constexpr (!std::is_same_v<Cells, Combiners>) both_ways(stack_or_global<Cells>, 1, 1, threads);
}

template <class Cells>
void in_a_cluster() {
  if (!platform().has_clusters) skip("this target has no clusters");
  both_ways(mapped<Cells, false>, 2, 2 * threads, 2 * threads);
  both_ways(mapped<Cells, true>, 2, 2 * threads, 2 * threads);
}

template <class... Groups>
bool add_all() {
  (add_scenario(std::string(Groups::name) + " on pointers of each origin", in_a_block<Groups>), ...);
#if !defined(__HIP__)
  (add_scenario(std::string(Groups::name) + " through map_shared_rank", in_a_cluster<Groups>), ...);
#endif
  return true;
}

[[maybe_unused]] const bool added =
    add_all<OneAdd, Primitives, Instructions, Loops, Swaps<std::uint16_t>, Swaps<std::uint64_t>, Nans,
            Complexes, Spans, Rows, Locks, ExactSums, Combiners>();

}  // namespace
}  // namespace suite
#endif
