// What needs MPI itself, or several processes. tests/scenarios/scatter_ranks.cpp has the results of each
// method.
#include <sys/resource.h>

#include <atomsmith/mpi.hpp>
#include <cstdio>
#include <cstring>
#include <vector>

namespace as = atomsmith;

namespace {

using Error = as::scatter_error;

int rank = 0, ranks = 0;
const as::on_ranks world{MPI_COMM_WORLD, as::on_cpu{1}};

void check(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::fprintf(stderr, "rank %d fails the check at line %d\n", rank, line);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/// Indices with no memory behind them.
struct Cycle {
  long period;

  long operator[](std::size_t position) const { return static_cast<long>(position) & (period - 1); }
};

template <class... Options>
as::scatter_status count(long* out, long size, Cycle index, long terms, Options... options) {
  return as::scatter_count(world, out, size, index, terms, options...);
}

void faults_reach_every_rank() {
  const bool is_last = rank == ranks - 1;
  std::vector<long> out(8);
  const auto is_refused = [&](const as::scatter_status& status, const char* cause) {
    return status.error() == Error::bad_argument && std::strstr(status.message(), cause) != nullptr &&
           out == std::vector<long>(8);
  };
  check(is_refused(count(is_last ? nullptr : out.data(), 8, {8}, 8), is_last ? "null" : "another rank"));
  check(is_refused(count(out.data(), 8, {8}, is_last ? -1 : 8), is_last ? "negative" : "another rank"));
  check(is_refused(as::scatter_count(as::on_ranks{MPI_COMM_NULL, as::on_cpu{1}}, out.data(), 8, Cycle{8}, 8),
                   "null"));
  if (ranks > 1) {
    check(is_refused(count(out.data(), is_last ? 4 : 8, {4}, 8), "size"));
    check(is_refused(is_last ? count(out.data(), 8, {8}, 8, as::sharded) : count(out.data(), 8, {8}, 8),
                     "options"));
    const auto larger = [&](std::size_t width) {
      return as::scatter_reduce<as::op::max>(world, out.data(), 2, Cycle{2}, Cycle{8}, 4,
                                             as::row_width{width});
    };
    check(is_refused(larger(is_last ? 3 : 4), "shape"));
    check(is_refused(is_last ? larger(1) : count(out.data(), 2, {2}, 4), "operation"));
    std::vector<long> other(8);
    other[5] = is_last ? 1 : 0;
    check(is_refused(count(other.data(), 8, {8}, 8), "old values"));
  }
  check(count(out.data(), 8, {is_last ? 16 : 8}, 16).error() == Error::bad_index);
  check(out == std::vector<long>(8, 2L * ranks - 1));
}

/// The last rank may allocate nothing more.
void one_rank_has_no_memory() {
  constexpr long size = 1 << 23;
  std::vector<long> out(size);
  rlimit before{};
  getrlimit(RLIMIT_DATA, &before);
  const rlimit none{1 << 20, before.rlim_max};
  if (rank == ranks - 1) setrlimit(RLIMIT_DATA, &none);
  const Error error = count(out.data(), size, {size}, 4 * size).error();
  setrlimit(RLIMIT_DATA, &before);
  check(error == Error::no_memory && out == std::vector<long>(size));
}

void a_part_of_the_ranks() {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  long total = 0;
  check(as::scatter_count(as::on_ranks{half, as::on_cpu{1}}, &total, 1, Cycle{1}, 1).error() == Error::none);
  check(total == (ranks + 1 - rank % 2) / 2);
  MPI_Comm_free(&half);
}

void counts_past_2_to_the_31() {
  constexpr long terms = (1L << 31) + 64;
  std::vector<long> out(64);
  check(count(out.data(), 64, {64}, rank == 0 ? terms : 0).error() == Error::none);
  check(out == std::vector<long>(64, terms / 64));
}

}  // namespace

int main(int argc, char** argv) {
  long cell = 0;
  if (count(&cell, 1, {1}, 1).error() != Error::bad_argument) return 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  faults_reach_every_rank();
  one_rank_has_no_memory();
  a_part_of_the_ranks();
  if (ranks == 2) counts_past_2_to_the_31();
  MPI_Finalize();
}
