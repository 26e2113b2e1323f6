// The tag traits, index.hpp, interop.hpp and macros.hpp.
#include <atomic>
#include <atomsmith/index.hpp>
#include <atomsmith/interop.hpp>
#include <atomsmith/macros.hpp>
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

static_assert(as::is_order_v<as::order::acquire_t> && !as::is_order_v<as::scope::block_t> &&
              !as::is_order_v<int>);
static_assert(as::is_scope_v<const as::scope::block_t> && !as::is_scope_v<as::origin::block_t>);
static_assert(as::is_origin_v<as::origin::block_t> && !as::is_origin_v<as::unit::blocks_t>);
static_assert(as::is_unit_v<as::unit::blocks_t> && !as::is_unit_v<as::order::relaxed_t>);
static_assert(std::is_empty_v<as::order::relaxed_t> && std::is_empty_v<as::policy::contended_t>);
static_assert(as::is_supported_v<as::op::shl, char> && !as::is_supported_v<as::op::shl, float>);

#if __cplusplus >= 202002L
static_assert(as::concepts::MemoryOrder<as::order::seq_cst_t> &&
              !as::concepts::MemoryOrder<as::scope::warp_t>);
static_assert(as::concepts::Scope<as::scope::warp_t> && !as::concepts::Scope<as::origin::warp_t>);
static_assert(as::concepts::Origin<as::origin::warp_t> && !as::concepts::Origin<as::unit::warps_t>);
static_assert(as::concepts::Unit<as::unit::warps_t> && !as::concepts::Unit<int>);
#endif

template <class Origin, class Scope>
constexpr bool has_scope = std::is_same_v<decltype(as::scope_of(Origin{})), Scope>;
static_assert(has_scope<as::origin::thread_t, as::scope::thread_t> &&
              has_scope<as::origin::warp_t, as::scope::warp_t>);
static_assert(has_scope<as::origin::block_t, as::scope::block_t> &&
              has_scope<as::origin::grid_t, as::scope::device_t>);

struct Position {
  std::size_t index, count;
};

/// Every pair of origin and unit that makes sense.
struct Positions {
  Position thread_threads, warp_threads, warp_warps, block_threads, block_warps, block_blocks;
  Position grid_threads, grid_warps, grid_blocks;
};

template <class Origin, class Unit>
SUITE_HOST_DEVICE Position position(Origin origin, Unit unit) {
  return {as::index_in(origin, unit), as::count_in(origin, unit)};
}

SUITE_HOST_DEVICE Positions own_positions() {
  namespace origin = as::origin;
  namespace unit = as::unit;
  return {position(origin::thread, unit::threads), position(origin::warp, unit::threads),
          position(origin::warp, unit::warps),     position(origin::block, unit::threads),
          position(origin::block, unit::warps),    position(origin::block, unit::blocks),
          position(origin::grid, unit::threads),   position(origin::grid, unit::warps),
          position(origin::grid, unit::blocks)};
}

std::vector<Position> listed(const Positions& p) {
  return {p.thread_threads, p.warp_threads, p.warp_warps, p.block_threads, p.block_warps,
          p.block_blocks,   p.grid_threads, p.grid_warps, p.grid_blocks};
}

void the_host_is_one_thread() { expect_all(listed(own_positions()), std::vector<Position>(9, {0, 1})); }

#if SUITE_CUDA_SYNTAX
using Shape = dim3;

__global__ void record_positions(Positions* out) {
  const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  out[block * (blockDim.x * blockDim.y * blockDim.z) + thread] = own_positions();
}
#endif

#if SUITE_GPU
// The wanted positions come from counting, where the library divides.
void check_positions(Shape grid, Shape block) {
  const std::size_t blocks = grid.x * grid.y * grid.z, threads = block.x * block.y * block.z;
  const Buffer<Positions> recorded(blocks * threads);
#if SUITE_CUDA_SYNTAX
  record_positions<<<grid, block>>>(recorded.data());
  finish();
#else
  run_in_shape(grid, block, [out = recorded.data(), threads](unsigned number, unsigned thread) {
    out[number * threads + thread] = own_positions();
  });
#endif

  std::vector<std::size_t> warp_sizes;
  for (std::size_t left = threads; left > 0; left -= warp_sizes.back()) {
    warp_sizes.push_back(std::min<std::size_t>(left, platform().lanes));
  }
  const std::size_t warps = warp_sizes.size();
  std::vector<Position> got, wanted;
  std::size_t thread_in_grid = 0, warp_in_grid = 0;
  for (std::size_t b = 0; b < blocks; ++b) {
    std::size_t thread = 0;
    for (std::size_t w = 0; w < warps; ++w, ++warp_in_grid) {
      for (std::size_t lane = 0; lane < warp_sizes[w]; ++lane, ++thread, ++thread_in_grid) {
        wanted.insert(wanted.end(), {{0, 1},
                                     {lane, warp_sizes[w]},
                                     {0, 1},
                                     {thread, threads},
                                     {w, warps},
                                     {0, 1},
                                     {thread_in_grid, blocks * threads},
                                     {warp_in_grid, blocks * warps},
                                     {b, blocks}});
      }
    }
  }
  for (const Positions& positions : recorded.read()) {
    for (const Position& each : listed(positions)) got.push_back(each);
  }
  expect_all(got, wanted, "nine positions a thread:");
}

void positions_in_a_launch() {
  check_positions({2, 3, 2}, {5, 7, 3});
  check_positions({3, 1, 1}, {128, 1, 1});
  check_positions({1, 2, 1}, {1, 1, 1});
}
#endif

template <class Order>
void check_order(Order order, std::memory_order standard, int builtin) {
  expect(as::interop::to_std(order), standard);
  expect(int(as::interop::to_gnu(order)), builtin);
#if defined(__MEMORY_SCOPE_SYSTEM)
  expect(int(as::interop::to_clang(order)), builtin);
#endif
#if defined(__HIP_MEMORY_SCOPE_SYSTEM)
  expect(int(as::interop::to_hip(order)), builtin);
#endif
}

void orders_map_to_other_libraries() {
  check_order(as::order::relaxed, std::memory_order_relaxed, __ATOMIC_RELAXED);
  check_order(as::order::acquire, std::memory_order_acquire, __ATOMIC_ACQUIRE);
  check_order(as::order::release, std::memory_order_release, __ATOMIC_RELEASE);
  check_order(as::order::acq_rel, std::memory_order_acq_rel, __ATOMIC_ACQ_REL);
  check_order(as::order::seq_cst, std::memory_order_seq_cst, __ATOMIC_SEQ_CST);
}

#if defined(__MEMORY_SCOPE_SYSTEM)
static_assert(as::interop::to_clang(as::scope::block) == __MEMORY_SCOPE_WRKGRP);
static_assert(as::interop::to_clang(as::scope::warp) == __MEMORY_SCOPE_WVFRNT);
static_assert(as::interop::to_clang(as::scope::cluster) == __MEMORY_SCOPE_DEVICE);
#endif
#if defined(__HIP_MEMORY_SCOPE_SYSTEM)
static_assert(as::interop::to_hip(as::scope::device) == __HIP_MEMORY_SCOPE_AGENT);
static_assert(as::interop::to_hip(as::scope::thread) == __HIP_MEMORY_SCOPE_SINGLETHREAD);
#endif
#if defined(__NVCC__)
static_assert(as::interop::to_libcudacxx(as::order::acq_rel_t{}) == cuda::memory_order_acq_rel);
static_assert(as::interop::to_libcudacxx(as::scope::cluster_t{}) == cuda::thread_scope_device);
static_assert(as::interop::to_libcudacxx(as::scope::warp_t{}) == cuda::thread_scope_block);
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
static_assert(as::interop::to_nvcc(as::order::release_t{}) == __NV_ATOMIC_RELEASE);
static_assert(as::interop::to_nvcc(as::scope::cluster_t{}) == __NV_THREAD_SCOPE_CLUSTER);
static_assert(as::interop::to_nvcc(as::scope::warp_t{}) == __NV_THREAD_SCOPE_BLOCK);
#endif

void sharing_a_cell_with_libcudacxx() {
  const Buffer<int> cells(1);
  launch({4, 64}, cells, [] SUITE_DEVICE(Thread, int* cell) {
    using Theirs = cuda::atomic_ref<int, as::interop::to_libcudacxx(as::scope::device_t{})>;
    Theirs(*cell).fetch_add(1, as::interop::to_libcudacxx(as::order::relaxed));
    as::store_add(cell, 2, as::order::relaxed, as::scope::device);
  });
  expect(cells[0], 3 * 256);
}
#endif

static_assert(ATOMSMITH_STRIDED(1 + 2, 3 + 4) == 21);
#if __SIZEOF_SIZE_T__ != 4
static_assert(ATOMSMITH_STRIDED(0x10000, 0x10000) == std::size_t(1) << 32);
static_assert(ATOMSMITH_STRIDED(2u, 0x80000000u) == std::size_t(1) << 32);
static_assert(ATOMSMITH_STRIDED_WIDE(3, std::int64_t(1) << 40) == std::size_t(3) << 40);
#endif
static_assert(std::is_same_v<decltype(ATOMSMITH_STRIDED(1, 1)), std::size_t>);

ATOMSMITH_HOST_DEVICE ATOMSMITH_FORCE_INLINE int twice(int x) { return 2 * x; }
ATOMSMITH_HOST_DEVICE ATOMSMITH_FORCE_INLINE_GPU int thrice(int x) { return 3 * x; }
ATOMSMITH_HOST_DEVICE ATOMSMITH_NO_INLINE int square(int x) { return x * x; }

ATOMSMITH_HOST_DEVICE ATOMSMITH_NO_INLINE_GPU int sum_of_four(const int* ATOMSMITH_RESTRICT numbers) {
  int sum = 0;
  ATOMSMITH_UNROLL
  for (int i = 0; i < 4; ++i) sum += numbers[i];
  return sum;
}

struct HostOnly {
  int operator()() const { return 7; }
};

// Without the macro, nvcc warns of this call, and the build treats warnings as errors.
ATOMSMITH_NO_EXEC_CHECK
template <class Function>
ATOMSMITH_HOST_DEVICE int call(Function function) {
  return function();
}

void macros_in_use() {
  launch({1, 1}, [] SUITE_DEVICE(Thread self) {
    const int numbers[] = {twice(1), thrice(2), square(3), 4};
    self.expect(sum_of_four(numbers), 21);
  });
  expect(square(twice(thrice(1))), 36);
  expect(call(HostOnly{}), 7);
}

const Scenario scenarios[] = {
    {"the host counts as one thread", the_host_is_one_thread},
#if SUITE_GPU
    {"positions in a launch", positions_in_a_launch},
#endif
    {"orders map to other libraries", orders_map_to_other_libraries},
#if defined(__NVCC__)
    {"a cell shared with libcu++", sharing_a_cell_with_libcudacxx},
#endif
    {"the macros in use", macros_in_use},
};

}  // namespace
}  // namespace suite
