// block_reserver must hand out each place of each queue exactly once.
#include <atomsmith/block_reserver.hpp>
#include <cstdint>
#include <limits>

#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite {
namespace {

constexpr unsigned rounds = 5;

template <class Counter>
struct Request {
  unsigned queue;
  Counter count, offset;
};

/// In the order of their offsets, a queue's requests must run from its old counter to its new one with no
/// gap.
template <class Counter>
void expect_tiling(std::vector<Request<Counter>> requests, Counter start,
                   const std::vector<Counter>& counters) {
  using Unsigned = std::make_unsigned_t<Counter>;
  const auto distance = [start](Counter offset) { return Unsigned(Unsigned(offset) - Unsigned(start)); };
  std::sort(requests.begin(), requests.end(),
            [&](const auto& a, const auto& b) { return distance(a.offset) < distance(b.offset); });
  std::vector<Counter> ends(counters.size(), start), got, wanted;
  for (const Request<Counter>& request : requests) {
    got.push_back(request.offset);
    wanted.push_back(request.count == 0 ? Counter(0) : ends[request.queue]);
    if (request.count != 0)
      ends[request.queue] = Counter(Unsigned(ends[request.queue]) + Unsigned(request.count));
  }
  expect_all(got, wanted, "offsets:");
  expect_all(counters, ends, "counters:");
}

/// Makes `Batch` requests with one call, in the form that has the fewest arguments.
template <unsigned Queues, unsigned Batch, class Reserver, class Counter>
SUITE_DEVICE void reserve(const Reserver& reserver, Request<Counter>* requests) {
  if constexpr (Batch == 1 && Queues == 1) {
    requests->offset = reserver.reserve(requests->count);
  } else if constexpr (Batch == 1) {
    requests->offset = reserver.reserve(requests->queue, requests->count);
  } else {
    unsigned queues[Batch];
    // The offsets take the place of the counts.
    Counter numbers[Batch];
    for (unsigned k = 0; k < Batch; ++k) {
      queues[k] = requests[k].queue;
      numbers[k] = requests[k].count;
    }
    if constexpr (Queues == 1) {
      reserver.reserve(numbers, numbers);
    } else {
      reserver.reserve(queues, numbers, numbers);
    }
    for (unsigned k = 0; k < Batch; ++k) requests[k].offset = numbers[k];
  }
}

template <class Counter, unsigned Queues, unsigned Batch>
void check_reserver(Grid grid, Counter start, std::uint64_t (*draw)(Random&)) {
  Random random(3);
  std::vector<Request<Counter>> requests;
  for (unsigned i = 0; i < grid.blocks * grid.threads * rounds * Batch; ++i) {
    // In each thread's second round nobody wants anything.
    const Counter count = i / Batch % rounds == 1 ? Counter(0) : Counter(draw(random));
    requests.push_back({count == 0 ? ~0U : unsigned(random.below(Queues)), count, 1});
  }
  const Buffer<Request<Counter>> buffer(requests);
  const Buffer<Counter> counters(std::vector<Counter>(Queues, start));
  launch(grid, buffer, counters, [] SUITE_DEVICE(Thread self, Request<Counter> * all, Counter * lengths) {
    using Reserver = as::block_reserver<Counter, Queues>;
    SUITE_SHARED(scratch, typename Reserver::storage);
    const Reserver reserver(scratch, lengths);
    for (unsigned round = 0; round < rounds; ++round) {
      reserve<Queues, Batch>(reserver, all + std::size_t(self.id * rounds + round) * Batch);
    }
  });
  expect_tiling(buffer.read(), start, counters.read());
}

template <unsigned Bound>
std::uint64_t draw_below(Random& random) {
  return random.below(Bound);
}

template <class Counter, unsigned Queues, unsigned Batch>
void small_counts() {
  // The counters wrap on the way.
  const auto start = Counter(std::numeric_limits<Counter>::max() - 100);
  for (const Grid grid : {Grid(1, 1), Grid(3, 45), SUITE_GPU ? Grid(40, 512) : Grid(2, 7)}) {
    check_reserver<Counter, Queues, Batch>(grid, start, draw_below<4>);
  }
}

void narrow_counters() {
  check_reserver<std::uint8_t, 3, 1>({2, 35}, 200, draw_below<2>);
  check_reserver<std::int16_t, 1, 2>({3, 100}, 32000, draw_below<9>);
}

void totals_beyond_32_bits() {
  const auto draw = [](Random& random) { return random.next() >> (24 + random.below(40)); };
  check_reserver<std::uint64_t, 2, 1>({2, 512}, 7, draw);
  check_reserver<std::int64_t, 1, 3>({2, 512}, -7, draw);
  check_reserver<std::int64_t, 1, 3>({1, 512}, 0, [](Random&) { return std::uint64_t(~0U / 1024); });
}

// With one atomic for the block, its places lie together, however the blocks interleave.
void a_block_gets_one_stretch() {
  constexpr unsigned blocks = 64, threads = SUITE_GPU ? 200 : 1;
  const Buffer<unsigned> offsets(std::size_t(2) * blocks * threads), length(1);
  launch({blocks, threads}, offsets, length, [] SUITE_DEVICE(Thread self, unsigned* out, unsigned* end) {
    using Reserver = as::block_reserver<unsigned>;
    SUITE_SHARED(scratch, Reserver::storage);
    unsigned mine[3];
    const bool kept[3] = {true, false, true};
    Reserver(scratch, end).reserve(kept, mine);
    out[std::size_t(2) * self.id] = mine[0];
    out[std::size_t(2) * self.id + 1] = mine[2];
  });
  const std::vector<unsigned> got = offsets.read();
  constexpr std::ptrdiff_t stretch = std::ptrdiff_t(2) * threads;
  for (auto block = got.begin(); block != got.end(); block += stretch) {
    const auto [lowest, highest] = std::minmax_element(block, block + stretch);
    expect(*highest - *lowest + 1, 2 * threads);
  }
  expect(length[0], 2 * blocks * threads);
}

const Scenario scenarios[] = {
    {"places in one queue", small_counts<unsigned, 1, 1>},
    {"batches of places in one queue", small_counts<int, 1, 4>},
    {"places in 16 queues", small_counts<std::int64_t, 16, 1>},
    {"batches of places in more queues than threads", small_counts<unsigned, 700, 3>},
    {"places from narrow counters", narrow_counters},
    {"a block's places beyond 32 bits", totals_beyond_32_bits},
    {"a block gets one stretch of a queue", a_block_gets_one_stretch},
};

}  // namespace
}  // namespace suite
