// An engine whose ranks are threads, so that the stages run on every back end with no MPI.
#pragma once

#include <atomsmith/detail/ranks/across_ranks.hpp>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

namespace suite {

class Post {
 public:
  explicit Post(int count) : ranks(count), sent_bytes(std::size_t(count)), parcels_(std::size_t(count)) {}

  const int ranks;
  /// By each rank, to the others.
  std::vector<std::size_t> sent_bytes;

  /// Takes from each rank the stretch that `offset_of(that rank, its sizes)` finds.
  template <class OffsetOf>
  void swap(int rank, const void* from, const std::size_t* sizes, void* to, const std::size_t* received,
            OffsetOf offset_of) {
    parcels_[std::size_t(rank)] = {static_cast<const char*>(from), sizes};
    wait_for_all();
    char* next = static_cast<char*>(to);
    for (int other = 0; other < ranks; next += received[other++]) {
      const Parcel parcel = parcels_[std::size_t(other)];
      if (received[other] == 0) continue;
      const char* const stretch = parcel.bytes + offset_of(other, parcel.sizes);
      if (stretch != next) std::memcpy(next, stretch, received[other]);
      const std::lock_guard<std::mutex> held(guard_);
      if (other != rank) sent_bytes[std::size_t(other)] += received[other];
    }
    wait_for_all();
  }

 private:
  struct Parcel {
    const char* bytes;
    const std::size_t* sizes;
  };

  void wait_for_all() {
    std::unique_lock<std::mutex> held(guard_);
    const long end = (arrivals_++ / ranks + 1) * ranks;
    arrived_.notify_all();
    arrived_.wait(held, [&] { return arrivals_ >= end; });
  }

  std::vector<Parcel> parcels_;
  std::mutex guard_;
  std::condition_variable arrived_;
  long arrivals_ = 0;
};

struct ThreadEngine {
  static constexpr bool reaches_gpu = false;

  Post* post;
  int rank, ranks;

  static std::size_t before(const std::size_t* sizes, int end) {
    return std::accumulate(sizes, sizes + end, std::size_t{0});
  }

  const char* all_to_all(const void* from, const std::size_t* sent, void* to, const std::size_t* received,
                         bool) const {
    post->swap(rank, from, sent, to, received,
               [&](int, const std::size_t* sizes) { return before(sizes, rank); });
    return nullptr;
  }

  const char* all_gather(void* all, const std::size_t* bytes, bool) const {
    post->swap(rank, all, bytes, all, bytes,
               [](int other, const std::size_t* sizes) { return before(sizes, other); });
    return nullptr;
  }
};

template <class Where>
struct OnThreadRanks {
  ThreadEngine engine;
  Where where;
  /// Makes even small calls go in many rounds.
  bool in_small_rounds;
};

/// Calls `run(engine)` in a thread for each rank.
template <class Run>
void on_each_rank(Post& post, Run run) {
  std::vector<std::thread> threads;
  threads.reserve(std::size_t(post.ranks));
  for (int rank = 0; rank < post.ranks; ++rank)
    threads.emplace_back(run, ThreadEngine{&post, rank, post.ranks});
  for (std::thread& thread : threads) thread.join();
}

}  // namespace suite

template <class Where, class File>
struct atomsmith::detail::scatter::executor_of<suite::OnThreadRanks<Where>, File> {
  struct type : across_ranks<suite::ThreadEngine, Where, File> {
    explicit type(suite::OnThreadRanks<Where> on)
        : across_ranks<suite::ThreadEngine, Where, File>(on.engine, on.where) {
      if (!on.in_small_rounds) return;
      this->constants.message_bytes = 2000;
      this->constants.batch_bytes = 3000;
      this->constants.totals_per_batch = 1'000'000;
      this->constants.outlier_bytes = 1;
    }
  };
};
