// Particle-in-cell deposition: each of 8M particles adds three components of its current to the eight nodes
// around it. The particles are sorted by cell, about 32 to each, but one in twenty has moved on to a
// neighbour.
#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/row.hpp>
#include <random>

#include "harness/device.cuh"
#include "harness/measure.hpp"

namespace bench {
namespace {

namespace as = atomsmith;
using u64 = unsigned long long;

constexpr int side = 64, nodes_across = side + 1, cells = side * side * side;
constexpr int particles = 32 * cells, sums = 3 * nodes_across * nodes_across * nodes_across;
constexpr int shares = 24;

/// A node gets shares below 1 from a few hundred particles at most.
using Fixed = as::fixed_sum<double, 9>;
constexpr double fixed_unit = 0x1p-42;

/// One particle's shares. Share `k` is component `k % 3` at corner `k / 3`.
class Stencil {
 public:
  /// `columns` has the three coordinates of all particles, and then their three currents.
  __device__ explicit Stencil(const double* columns) {
    const double* const mine = columns + thread_index();
    int cell[3];
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = static_cast<int>(mine[axis * particles]);
      offset_[axis] = mine[axis * particles] - cell[axis];
      current_[axis] = mine[(3 + axis) * particles];
    }
    first = 3 * ((cell[2] * nodes_across + cell[1]) * nodes_across + cell[0]);
  }

  /// The sum that share `k` goes to, counted from the `first`. Two corners lie side by side.
  __device__ static int step_to(int k) {
    return k % 6 + 3 * nodes_across * (k / 6 % 2 + k / 12 * nodes_across);
  }

  __device__ double share(int k) const {
    const auto weight = [&](int axis) { return k / 3 >> axis & 1 ? offset_[axis] : 1 - offset_[axis]; };
    return weight(0) * weight(1) * weight(2) * current_[k % 3];
  }

  int first;

 private:
  double offset_[3], current_[3];
};

template <class Cell>
__global__ void __launch_bounds__(block_threads) with_rows(const double* columns, Cell* out) {
  const Stencil stencil(columns);
  double values[shares];
#pragma unroll
  for (int k = 0; k < shares; ++k) values[k] = stencil.share(k);
  Cell* const first = out + stencil.first;
  as::reduce_row<as::op::add>([=](int k) { return first + Stencil::step_to(k); }, values);
}

__global__ void __launch_bounds__(block_threads) with_atomic_adds(const double* columns, double* out) {
  const Stencil stencil(columns);
#pragma unroll
  for (int k = 0; k < shares; ++k) atomicAdd(out + stencil.first + Stencil::step_to(k), stencil.share(k));
}

/// What a `Fixed` must come to, worked out in integers.
__global__ void in_units(const double* columns, u64* out) {
  const Stencil stencil(columns);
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
  const Stencil stencil(columns);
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

__global__ void count_wrong(const double* got, const double* wanted, double tolerance, u64* count) {
  const unsigned i = thread_index();
  if (i < sums && !(fabs(got[i] - wanted[i]) <= tolerance)) atomicAdd(count, 1);
}

std::vector<double> make_columns() {
  std::vector<double> columns(6 * std::size_t{particles});
  std::mt19937_64 random(1);
  const auto fraction = [&] { return static_cast<double>(random() >> 12) * 0x1p-52 * 0.999; };
  for (int i = 0, cell = 0, left = 32; i < particles; ++i) {
    if (left-- == 0) {
      cell = (cell + 1) % cells;
      left = 23 + static_cast<int>(random() % 17);
    }
    int corner[3] = {cell % side, cell / side % side, cell / side / side};
    if (fraction() < 0.05) {
      int& moved = corner[random() % 3];
      moved = (moved + (random() % 2 == 0 ? 1 : side - 1)) % side;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      columns[axis * particles + i] = corner[axis] + fraction();
      columns[(3 + axis) * particles + i] = fraction() - 0.3;
    }
  }
  return columns;
}

class Deposition {
 public:
  Deposition() {
    const std::vector<double> columns = make_columns();
    columns_ = column_buffer_.reserve_for<double>(columns.size());
    check(cudaMemcpy(columns_, columns.data(), columns.size() * sizeof(double), cudaMemcpyHostToDevice));
    deposit(in_units, block_threads, zeroed<u64>(reference_));
  }

  /// The time includes turning fixed point into doubles.
  template <class Cell>
  std::function<double()> contender(void (*kernel)(const double*, Cell*), int threads = block_threads) {
    return [=] {
      Cell* const out = zeroed<Cell>(sums_);
      const double microseconds = time_on_device([&] { deposit(kernel, threads, out); });
      // The others differ from the reference by its rounding of each share.
      const double tolerance = std::is_same_v<Cell, Fixed> ? 0 : 256 * fixed_unit;
      const u64 wrong = tally_on_device([&](u64* count) {
        count_wrong<<<blocks_for(sums), block_threads>>>(
            sums_.reserve_for<double>(sums), reference_.reserve_for<double>(sums), tolerance, count);
      });
      if (wrong != 0) throw WrongResult(std::to_string(wrong) + " sums differ from the reference");
      return microseconds;
    };
  }

 private:
  template <class Cell>
  static Cell* zeroed(Buffer& buffer) {
    Cell* const out = buffer.reserve_for<Cell>(sums);
    check(cudaMemsetAsync(out, 0, sums * sizeof(Cell)));
    return out;
  }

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
