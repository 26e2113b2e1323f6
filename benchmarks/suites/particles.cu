// Particle-in-cell deposition on a GPU.
#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/row.hpp>

#include "harness/device.cuh"
#include "harness/plasma.hpp"

namespace bench {
namespace {

namespace as = atomsmith;
using namespace plasma;

/// A node gets shares below 1 from a few hundred particles at most.
using Fixed = as::fixed_sum<double, 9>;
constexpr double fixed_unit = 0x1p-42;

template <class Cell>
__global__ void __launch_bounds__(block_threads) with_rows(const double* columns, Cell* out) {
  const Stencil stencil(columns, thread_index());
  double values[shares];
#pragma unroll
  for (int k = 0; k < shares; ++k) values[k] = stencil.share(k);
  Cell* const first = out + stencil.first;
  as::reduce_row<as::op::add>([=](int k) { return first + Stencil::step_to(k); }, values, as::key(first));
}

__global__ void __launch_bounds__(block_threads) with_atomic_adds(const double* columns, double* out) {
  const Stencil stencil(columns, thread_index());
#pragma unroll
  for (int k = 0; k < shares; ++k) atomicAdd(out + stencil.first + Stencil::step_to(k), stencil.share(k));
}

/// What a `Fixed` must come to, worked out in integers.
__global__ void in_units(const double* columns, u64* out) {
  const Stencil stencil(columns, thread_index());
#pragma unroll
  for (int k = 0; k < shares; ++k) {
    atomicAdd(out + stencil.first + Stencil::step_to(k), __double2ll_rn(stencil.share(k) / fixed_unit));
  }
}

constexpr int hand_threads = 128;

/// A warp transposes its shares in shared memory, and lane `k` adds up share `k` for each cell. With `u64`
/// sums it rounds each such subtotal to fixed point, which is reproducible only while each particle stays in
/// its warp.
template <class Cell>
__global__ void __launch_bounds__(hand_threads) by_hand(const double* columns, Cell* out) {
  __shared__ double tiles[hand_threads / 32][shares][33];
  auto& tile = tiles[threadIdx.x / 32];
  const Stencil stencil(columns, thread_index());
  const int lane = threadIdx.x % 32, column = min(lane, shares - 1), step = Stencil::step_to(column);
#pragma unroll
  for (int k = 0; k < shares; ++k) tile[k][lane] = stencil.share(k);
  __syncwarp();
  for (unsigned left = ~0u; left != 0;) {
    const int first = __shfl_sync(~0u, stencil.first, __ffs(left) - 1);
    unsigned group = __ballot_sync(~0u, stencil.first == first);
    left &= ~group;
    double total = 0;
    for (; group != 0; group &= group - 1) total += tile[column][__ffs(group) - 1];
    if (lane >= shares) continue;
    if constexpr (std::is_same_v<Cell, double>)
      atomicAdd(out + first + step, total);
    else
      atomicAdd(out + first + step, __double2ll_rn(total / fixed_unit));
  }
}

__device__ double value_of(Fixed sum) { return sum.value(); }
__device__ double value_of(u64 units) {
  return static_cast<double>(static_cast<long long>(units)) * fixed_unit;
}

template <class Cell>
__global__ void to_doubles(Cell* in_place) {
  const unsigned i = thread_index();
  if (i < sums) reinterpret_cast<double*>(in_place)[i] = value_of(in_place[i]);
}

class Deposition {
 public:
  Deposition() : columns_(column_buffer_.upload(make_columns())) {
    deposit(in_units, block_threads, reference_.zeros<u64>(sums));
  }

  /// The time includes turning fixed point into doubles.
  template <class Cell>
  std::function<double()> contender(void (*kernel)(const double*, Cell*), int threads = block_threads) {
    return [=] {
      Cell* const out = sums_.zeros<Cell>(sums);
      const double microseconds = time_on_device([&] { deposit(kernel, threads, out); });
      // The others differ from the reference by its rounding of each share.
      const double tolerance = std::is_same_v<Cell, Fixed> ? 0 : 256 * fixed_unit;
      require_close(sums_.reserve_for<double>(sums), reference_.reserve_for<double>(sums), sums, tolerance);
      return microseconds;
    };
  }

 private:
  template <class Cell>
  void deposit(void (*kernel)(const double*, Cell*), int threads, Cell* out) const {
    kernel<<<particles / threads, threads>>>(columns_, out);
    if constexpr (!std::is_same_v<Cell, double>) to_doubles<<<blocks_for(sums), block_threads>>>(out);
  }

  Buffer column_buffer_, reference_, sums_;
  double* columns_;
};

template <class Ours, class Theirs>
void compare(Deposition& deposition, const std::string& name, double target) {
  if (!selected(name)) return;
  measure(name, std::size_t{particles} * shares,
          {{"atomsmith", deposition.contender(with_rows<Ours>)},
           {"atomicAdd", deposition.contender(with_atomic_adds), target},
           {"by hand", deposition.contender(by_hand<Theirs>, hand_threads)}});
}

}  // namespace

void run_suite() {
  Deposition deposition;
  compare<double, double>(deposition, "particle-in-cell", 9);
  compare<Fixed, u64>(deposition, "particle-in-cell, reproducible", 8);
}

}  // namespace bench
