// Deposits particles on a grid that is shared out among the ranks of MPI. The checksum is the same under any
// `mpirun -n`:
//
//     mpicxx -std=c++17 -O2 -I generated/include examples/deposition_on_ranks.cpp -o deposition
//     mpirun -n 3 ./deposition

#include <atomsmith/mpi.hpp>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

namespace as = atomsmith;

namespace {

constexpr long particles = 1'000'000, cells = 65'536;

std::uint64_t mixed(std::uint64_t word) {
  for (int round = 0; round < 3; ++round) word = (word ^ word >> 31) * 0x9E37'79B9'7F4A'7C15U + 1;
  return word;
}

/// From 0 to 1. It depends on its number alone, and so not on the rank that asks.
double random_fraction(long number) {
  return static_cast<double>(mixed(static_cast<std::uint64_t>(number)) >> 11) / 0x1p53;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Each particle shares its charge between the two cells beside it, which may be on any rank.
  std::vector<long> index;
  std::vector<double> charges;
  for (long particle = rank; particle < particles; particle += ranks) {
    const double x = random_fraction(2 * particle) * cells, charge = random_fraction(2 * particle + 1) - 0.5;
    const auto cell = static_cast<long>(x);
    const double right = x - static_cast<double>(cell);
    index.insert(index.end(), {cell, (cell + 1) % cells});
    charges.insert(charges.end(), {charge * (1 - right), charge * right});
  }

  const long first = cells * rank / ranks;
  std::vector<double> grid(static_cast<std::size_t>(cells * (rank + 1) / ranks - first));
  const as::scatter_status status = as::scatter_reduce<as::op::add>(
      as::on_ranks{MPI_COMM_WORLD, as::on_cpu{}}, grid.data(), grid.size(), index.data(), charges.data(),
      index.size(), as::sharded, as::policy::reproducible);

  std::uint64_t checksum = 0;
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &grid[cell], sizeof bits);
    checksum += mixed(bits + mixed(static_cast<std::uint64_t>(first) + cell));
  }
  MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  const bool is_done = status.error() == as::scatter_error::none;
  if (!is_done)
    std::fprintf(stderr, "rank %d: %s\n", rank, status.message());
  else if (rank == 0)
    std::printf("checksum %016llx\n", static_cast<unsigned long long>(checksum));
  MPI_Finalize();
  return is_done ? 0 : 1;
}
