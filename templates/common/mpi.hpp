/// @file
/// `on_ranks`, which runs `scatter_reduce`, `scatter_count` and `scatter_mean` across the ranks of MPI.
#pragma once

#include <mpi.h>

#include "detail/ranks/across_ranks.hpp"
#include "scatter.hpp"

namespace atomsmith {

/// Runs a scatter across the ranks of a communicator, each of which brings its own terms. All ranks must make the
/// call, which returns when it is done. An error on one rank is an error on all.
///
///     scatter_reduce<op::add>(on_ranks{MPI_COMM_WORLD, on_cpu{}}, out, size, index, values, count);
///
/// Every rank passes the same `out` and gets the whole result, unless the option `sharded` is given.
template <class Where>
struct on_ranks {
  MPI_Comm communicator;
  /// Where each rank's arrays are: `on_cpu{threads}` or `on_gpu{stream}`.
  Where where;
};

template <class Where> on_ranks(MPI_Comm, Where) -> on_ranks<Where>;

namespace detail::scatter {

struct mpi_engine {
  /// Not every MPI takes a GPU's memory, and the standard gives no way to ask.
  static constexpr bool reaches_gpu = false;

  MPI_Comm communicator;
  /// Zero `ranks` stand for a communicator that cannot be used.
  int rank = 0, ranks = 0;

  explicit mpi_engine(MPI_Comm given) : communicator(given) {
    int has_started = 0, has_ended = 0, has_two_groups = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (has_started == 0 || has_ended != 0 || given == MPI_COMM_NULL) return;
    MPI_Comm_test_inter(given, &has_two_groups);
    MPI_Comm_rank(given, &rank);
    if (has_two_groups == 0) MPI_Comm_size(given, &ranks);
  }

  const char* all_to_all(const void* from, const size_t* sent, void* to, const size_t* received, bool) const {
    const stretches leaving(sent, ranks), arriving(received, ranks);
    return text_of(MPI_Alltoallv(from, leaving.counts.data(), leaving.offsets.data(), MPI_BYTE, to,
                                 arriving.counts.data(), arriving.offsets.data(), MPI_BYTE, communicator));
  }

  const char* all_gather(void* all, const size_t* bytes, bool) const {
    const stretches parts(bytes, ranks);
    return text_of(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, parts.counts.data(), parts.offsets.data(), MPI_BYTE,
                                  communicator));
  }

 private:
  struct stretches {
    ::std::vector<int> counts, offsets{0};

    stretches(const size_t* bytes, int count) {
      for (int k = 0; k < count; ++k) {
        counts.push_back(static_cast<int>(bytes[k]));
        offsets.push_back(offsets.back() + counts.back());
      }
    }
  };

  static const char* text_of(int code) { return code == MPI_SUCCESS ? nullptr : "a collective of MPI has failed"; }
};

template <class Where, class File>
struct executor_of<on_ranks<Where>, File> {
  struct type : across_ranks<mpi_engine, Where, File> {
    explicit type(on_ranks<Where> on) : across_ranks<mpi_engine, Where, File>(mpi_engine(on.communicator), on.where) {
      if (this->ranks == 0) {
        this->stop(scatter_error::bad_argument, "MPI is not running, or the communicator is null or has two groups");
      }
    }
  };
};

}  // namespace detail::scatter
}  // namespace atomsmith
