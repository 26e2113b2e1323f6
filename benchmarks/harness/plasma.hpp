// Particle-in-cell deposition: each of 8M particles adds three components of its current to the eight nodes
// around it. The particles are sorted by cell, about 32 to each, but one in twenty has moved on to a
// neighbour.
#pragma once

#include <atomsmith/macros.hpp>
#include <random>
#include <vector>

namespace bench::plasma {

constexpr int side = 64, nodes_across = side + 1, cells = side * side * side;
constexpr int particles = 32 * cells, sums = 3 * nodes_across * nodes_across * nodes_across;
constexpr int shares = 24;

/// One particle's shares. Share `k` is component `k % 3` at corner `k / 3`.
class Stencil {
 public:
  /// `columns` has the three coordinates of all particles, and then their three currents.
  ATOMSMITH_HOST_DEVICE Stencil(const double* columns, unsigned particle) {
    const double* const mine = columns + particle;
    int cell[3];
    ATOMSMITH_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = static_cast<int>(mine[axis * particles]);
      offset_[axis] = mine[axis * particles] - cell[axis];
      current_[axis] = mine[(3 + axis) * particles];
    }
    first = 3 * ((cell[2] * nodes_across + cell[1]) * nodes_across + cell[0]);
  }

  /// The sum that share `k` goes to, counted from the `first`. Two corners lie side by side.
  ATOMSMITH_HOST_DEVICE static int step_to(int k) {
    return k % 6 + 3 * nodes_across * (k / 6 % 2 + k / 12 * nodes_across);
  }

  ATOMSMITH_HOST_DEVICE double share(int k) const {
    const auto weight = [&](int axis) { return k / 3 >> axis & 1 ? offset_[axis] : 1 - offset_[axis]; };
    return weight(0) * weight(1) * weight(2) * current_[k % 3];
  }

  int first;

 private:
  double offset_[3], current_[3];
};

inline std::vector<double> make_columns() {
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

}  // namespace bench::plasma
