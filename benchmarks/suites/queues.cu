// Compaction: the odd ones of 16M numbers go to queues, through `block_reserver` and in other ways.
#include <atomsmith/block_reserver.hpp>

#include "harness/device.cuh"
#include "harness/patterns.hpp"

namespace bench {
namespace {

namespace as = atomsmith;

constexpr u32 items = default_updates;

template <u32 Count>
struct Queues {
  const u32* input;
  u32* places;
  u32* lengths;

  static constexpr u32 capacity = items / Count;
  __device__ static bool keeps(u32 item) { return item % 2 != 0; }
  __device__ static u32 queue_of(u32 item) { return (item >> 8) % Count; }
  __device__ void put(u32 item, u32 offset) const {
    places[size_t{queue_of(item)} * capacity + offset] = item;
  }
};

__global__ void draw_items(u32* input) { input[thread_index()] = static_cast<u32>(scramble(thread_index())); }

/// Each item that should be kept counts for its queue, and each one that is in a queue counts against it.
template <class Q>
__global__ void balance_queues(Q queues, u64* balance) {
  u64 sum = 0;
  for (u32 i = thread_index(); i < items; i += gridDim.x * blockDim.x) {
    const u32 item = queues.input[i], queue = i / Q::capacity;
    if (Q::keeps(item)) sum += scramble(u64{Q::queue_of(item)} << 32 | item);
    if (i % Q::capacity < queues.lengths[queue]) sum -= scramble(u64{queue} << 32 | queues.places[i]);
  }
  atomicAdd(balance, sum);
}

template <u32 Count>
__global__ void push_one_by_one(Queues<Count> queues) {
  const u32 item = queues.input[thread_index()];
  if (queues.keeps(item)) queues.put(item, atomicAdd(queues.lengths + queues.queue_of(item), 1));
}

template <u32 Batch>
__device__ void load_batch(const u32* input, u32 (&batch)[Batch]) {
  for (u32 k = 0; k < Batch; ++k) batch[k] = input[(blockIdx.x * Batch + k) * block_threads + threadIdx.x];
}

template <u32 Count, u32 Batch>
__global__ void push_through_reserver(Queues<Count> queues) {
  using Reserver = as::block_reserver<u32, Count>;
  __shared__ typename Reserver::storage scratch;
  const Reserver reserver(scratch, queues.lengths);
  u32 batch[Batch], chosen[Batch], offsets[Batch];
  bool kept[Batch];
  load_batch(queues.input, batch);
  for (u32 k = 0; k < Batch; ++k) {
    kept[k] = queues.keeps(batch[k]);
    chosen[k] = queues.queue_of(batch[k]);
  }
  reserver.reserve(chosen, kept, offsets);
  for (u32 k = 0; k < Batch; ++k) {
    if (kept[k]) queues.put(batch[k], offsets[k]);
  }
}

template <u32 Count, u32 Batch>
__global__ void push_by_hand(Queues<Count> queues) {
  __shared__ u32 counts[Count];
  if (threadIdx.x < Count) counts[threadIdx.x] = 0;
  __syncthreads();
  u32 batch[Batch], ranks[Batch];
  load_batch(queues.input, batch);
  for (u32 k = 0; k < Batch; ++k) {
    if (queues.keeps(batch[k])) ranks[k] = atomicAdd(counts + queues.queue_of(batch[k]), 1);
  }
  __syncthreads();
  if (threadIdx.x < Count) counts[threadIdx.x] = atomicAdd(queues.lengths + threadIdx.x, counts[threadIdx.x]);
  __syncthreads();
  for (u32 k = 0; k < Batch; ++k) {
    if (queues.keeps(batch[k])) queues.put(batch[k], counts[queues.queue_of(batch[k])] + ranks[k]);
  }
}

template <u32 Count, u32 Batch>
void compact(double target = no_target) {
  const std::string name = "compaction into " + std::to_string(Count) +
                           (Count == 1 ? " queue, " : " queues, ") + std::to_string(Batch) + " a thread";
  if (!selected(name)) return;

  Buffer input, places, lengths;
  draw_items<<<blocks_for(items), block_threads>>>(input.reserve_for<u32>(items));
  const Queues<Count> queues{input.reserve_for<u32>(items), places.reserve_for<u32>(items),
                             lengths.reserve_for<u32>(Count)};
  const auto checked = [&queues](void (*kernel)(Queues<Count>), u32 batch) {
    return [=] {
      clear(queues.lengths, Count);
      clear(queues.places, items);
      const double microseconds =
          time_on_device([&] { kernel<<<blocks_for(items / batch), block_threads>>>(queues); });
      if (tally_on_device([&](u64* balance) { balance_queues<<<1024, block_threads>>>(queues, balance); }) !=
          0) {
        throw WrongResult("the queues do not hold just the items that were kept");
      }
      return microseconds;
    };
  };
  measure(name, items,
          {{"atomsmith", checked(push_through_reserver<Count, Batch>, Batch)},
           {"atomicAdd", checked(push_one_by_one<Count>, 1), target},
           {"by hand", checked(push_by_hand<Count, Batch>, Batch)}});
}

}  // namespace

void run_suite() {
  compact<1, 8>(9);
  compact<16, 8>(15);
  compact<1, 1>();
  compact<16, 1>();
  compact<1, 16>();
  compact<4, 8>();
  compact<16, 16>();
  compact<256, 8>();
}

}  // namespace bench
