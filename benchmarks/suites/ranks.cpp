// A scatter across the ranks of MPI, beside a local scatter and an all-reduce. Each rank has one thread.
#include <malloc.h>

#include <algorithm>
#include <atomsmith/mpi.hpp>
#include <iostream>
#include <numeric>
#include <random>

#include "harness/measure.hpp"

namespace as = atomsmith;

namespace {

constexpr std::size_t terms_of_rank = 1 << 20;

int rank = 0, ranks = 0;
double bytes_sent = 0, most_memory = 0;

double allocated() { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); }

/// Of all ranks, so that they take the same decisions.
double largest(double number) {
  MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return number;
}

/// Small integers, whose sums are exact in any order.
struct Terms {
  explicit Terms(std::size_t cells) : index(terms_of_rank), values(terms_of_rank) {
    std::mt19937 random(static_cast<unsigned>(rank));
    for (int& key : index) key = static_cast<int>(random() % cells);
    for (float& value : values) value = static_cast<float>(random() % 5) - 2;
  }

  template <class Where, class... Options>
  void scatter(Where where, std::vector<float>& out, Options... options) const {
    bench::require(as::scatter_reduce<as::op::add>(where, out.data(), out.size(), index.data(), values.data(),
                                                   index.size(), options...));
  }

  void add_in_a_loop(std::vector<float>& out) const {
    for (std::size_t i = 0; i < index.size(); ++i) out[static_cast<std::size_t>(index[i])] += values[i];
  }

  std::vector<int> index;
  std::vector<float> values;
};

void all_reduce(std::vector<float>& out, MPI_Comm among = MPI_COMM_WORLD) {
  MPI_Allreduce(MPI_IN_PLACE, out.data(), static_cast<int>(out.size()), MPI_FLOAT, MPI_SUM, among);
}

void whole_output(std::size_t cells, bool is_reproducible) {
  const std::string name =
      std::string(is_reproducible ? "reproducible " : "") + "f32 sum, " + std::to_string(cells);
  if (!bench::selected(name)) return;
  const Terms terms(cells);
  std::vector<float> out(cells), wanted(cells);
  terms.add_in_a_loop(wanted);
  all_reduce(wanted);
  const auto timed = [&](auto work) {
    return [&, work] {
      std::fill(out.begin(), out.end(), 0.F);
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      work();
      const double seconds = largest(MPI_Wtime() - start);
      if (largest(out != wanted) != 0) throw bench::WrongResult("the sums differ");
      return 1e6 * seconds;
    };
  };
  const as::on_ranks world{MPI_COMM_WORLD, as::on_cpu{1}};
  const auto ours = [&] {
    if (is_reproducible)
      terms.scatter(world, out, as::policy::reproducible);
    else
      terms.scatter(world, out);
  };
  const auto scatter_first = [&] { terms.scatter(as::on_cpu{1}, out), all_reduce(out); };
  const auto loop_first = [&] { terms.add_in_a_loop(out), all_reduce(out); };
  bench::measure(name, terms_of_rank * static_cast<std::size_t>(ranks),
                 {{"atomsmith", timed(ours)},
                  {"scatter_reduce and MPI_Allreduce", timed(scatter_first), is_reproducible ? 0.4 : 0.9},
                  {"a loop and MPI_Allreduce", timed(loop_first)}},
                 9);
}

/// Each of the first so many ranks brings its terms and owns as many cells. The others wait.
double sharded_bytes(int count, const double& measured) {
  MPI_Comm some = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : MPI_UNDEFINED, rank, &some);
  bytes_sent = most_memory = 0;
  bool is_wrong = false;
  if (rank < count) {
    const Terms terms(terms_of_rank * static_cast<std::size_t>(count));
    std::vector<float> part(terms_of_rank), wanted(part.size() * static_cast<std::size_t>(count));
    terms.add_in_a_loop(wanted);
    all_reduce(wanted, some);
    const double before = allocated();
    terms.scatter(as::on_ranks{some, as::on_cpu{1}}, part, as::sharded, as::policy::reproducible);
    most_memory -= before;
    is_wrong = !std::equal(part.begin(), part.end(), &wanted[part.size() * static_cast<std::size_t>(rank)]);
    MPI_Comm_free(&some);
  }
  if (largest(is_wrong) != 0) throw bench::WrongResult("the sums differ");
  return largest(measured);
}

void sharded_output(int count, const char* what, const double& measured) {
  const std::string name = "sharded reproducible f32 sum, " + std::to_string(count) + " ranks: " + what;
  if (!bench::selected(name)) return;
  // With two ranks, half of the terms stay at home. With many, nearly all are sent, which is twice the bytes.
  bench::measure(
      name, terms_of_rank * static_cast<std::size_t>(count),
      {{"atomsmith", [&] { return sharded_bytes(count, measured); }},
       {"two ranks", [&] { return sharded_bytes(2, measured); }, &measured == &bytes_sent ? 0.5 : 0.9}});
}

bool is_watching = false;

void note(double bytes) {
  if (!is_watching) return;
  bytes_sent += bytes;
  most_memory = std::max(most_memory, allocated());
}

}  // namespace

// MPI's profiling interface lets a program stand in for its functions.

int MPI_Alltoallv(const void* from, const int* sent, const int* offsets, MPI_Datatype type, void* to,
                  const int* received, const int* places, MPI_Datatype same, MPI_Comm among) {
  int count = 0;
  MPI_Comm_size(among, &count);
  note(std::accumulate(sent, sent + count, 0.) - sent[rank]);
  return PMPI_Alltoallv(from, sent, offsets, type, to, received, places, same, among);
}

int MPI_Allgatherv(const void* from, int sent, MPI_Datatype type, void* to, const int* received,
                   const int* places, MPI_Datatype same, MPI_Comm among) {
  int count = 0;
  MPI_Comm_size(among, &count);
  note(received[rank] * (count - 1.));
  return PMPI_Allgatherv(from, sent, type, to, received, places, same, among);
}

void bench::run_suite() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (rank != 0) std::cout.setstate(std::ios::failbit);
  for (const bool is_reproducible : {false, true}) {
    for (const int power : {8, 14, 16, 18, 20, 21, 22, 24})
      whole_output(std::size_t{1} << power, is_reproducible);
  }
  is_watching = true;
  for (int count = 4; count <= ranks; count *= 2) {
    sharded_output(count, "bytes sent", bytes_sent);
    sharded_output(count, "bytes of memory", most_memory);
  }
  MPI_Finalize();
}
