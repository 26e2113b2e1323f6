// Locks, waits and barriers, beside libcu++'s, cooperative groups and plain spinning.
#include <atomsmith/sync.hpp>

#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/semaphore>

#include <cstring>
#include <vector>

#include "harness/device.cuh"

namespace bench {
namespace {

namespace as = atomsmith;
using Semaphore = cuda::binary_semaphore<cuda::thread_scope_device>;
constexpr auto device = as::thread_scope_device;

Buffer memory, table_memory;

template <class T>
std::vector<T> download(const T* items, std::size_t count) {
  std::vector<T> copy(count);
  check(cudaMemcpy(copy.data(), items, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

/// What a critical section updates. No target has atomics of its size.
struct Totals {
  u32 count, sum, parity, top, spare[2];

  __host__ __device__ void take(u32 item) {
    count += 1;
    sum += item;
    parity ^= item;
    top = top > item ? top : item;
  }
};

struct alignas(128) Guarded {
  Semaphore theirs;
  u32 word;
  as::mutex<device> mutex;
  as::binary_semaphore<device> semaphore;
  Totals totals;
};

enum class Lock { run, lock, semaphore, libcudacxx, spinning, table };

/// Which object a thread updates. Runs of `2^run_bits` neighbours share one.
struct Choice {
  u32 objects, run_bits;

  __host__ __device__ u32 of(u32 item) const { return mix(item >> run_bits) & (objects - 1); }
};

__global__ void reset(Guarded* cells, u32 count) {
  if (thread_index() < count)
    new (cells + thread_index()) Guarded{{1}, 0, {}, as::binary_semaphore<device>(1), {}};
}

template <Lock kind>
__global__ void update(Guarded* cells, Choice choice, as::lock_table_ref table) {
  const u32 item = thread_index();
  Guarded& cell = cells[choice.of(item)];
  if constexpr (kind == Lock::run) {
    cell.mutex.run([&] { cell.totals.take(item); });
  } else if constexpr (kind == Lock::lock) {
    cell.mutex.lock();
    cell.totals.take(item);
    cell.mutex.unlock();
  } else if constexpr (kind == Lock::semaphore) {
    cell.semaphore.acquire();
    cell.totals.take(item);
    cell.semaphore.release();
  } else if constexpr (kind == Lock::libcudacxx) {
    cell.theirs.acquire();
    cell.totals.take(item);
    cell.theirs.release();
  } else if constexpr (kind == Lock::spinning) {
    const cuda::atomic_ref<u32, cuda::thread_scope_device> word(cell.word);
    for (bool done = false; !done;) {
      done = word.exchange(1, cuda::memory_order_acquire) == 0;
      if (!done) continue;
      cell.totals.take(item);
      word.store(0, cuda::memory_order_release);
    }
  } else {
    as::atomic_ref<Totals, device, as::order::acq_rel_t>(cell.totals, table)
        .fetch_update([item](Totals totals) {
          totals.take(item);
          return totals;
        });
  }
}

__global__ void count_wrong(const Guarded* cells, const Totals* expected, u32 count, u64* wrong) {
  if (thread_index() >= count) return;
  const Totals got = cells[thread_index()].totals, wanted = expected[thread_index()];
  if (got.count != wanted.count || got.sum != wanted.sum || got.parity != wanted.parity ||
      got.top != wanted.top) {
    atomicAdd(wrong, 1ULL);
  }
}

/// Each thread updates one of the objects, once.
class Updates {
 public:
  Updates(u32 threads, u32 objects, u32 run_bits = 0) : threads_(threads), choice_{objects, run_bits} {
    std::vector<Totals> totals(objects);
    for (u32 item = 0; item < threads; ++item) totals[choice_.of(item)].take(item);
    expected_ = expected_memory_.upload(totals);
  }

  template <Lock kind>
  Contender by(const std::string& name, double target = no_target, u32 slots = 1) const {
    return {name, [this, slots] { return run<kind>(slots); }, target};
  }

 private:
  template <Lock kind>
  double run(u32 slots) const {
    auto* const cells = memory.reserve_for<Guarded>(choice_.objects);
    auto* const words = table_memory.zeros<u32>(slots);
    reset<<<blocks_for(choice_.objects), block_threads>>>(cells, choice_.objects);
    const double time =
        time_on_device([&] { update<kind><<<threads_ / 128, 128>>>(cells, choice_, {words, slots}); });
    require_none("totals differ from the serial result", [&](u64* tally) {
      count_wrong<<<blocks_for(choice_.objects), block_threads>>>(cells, expected_, choice_.objects, tally);
    });
    return time;
  }

  u32 threads_;
  Choice choice_;
  Buffer expected_memory_;
  Totals* expected_;
};

void locks(u32 count, double target, u32 run_bits = 0) {
  constexpr u32 threads = 1U << 14;
  const std::string name = "mutex.run, 16K threads, " + std::to_string(count) +
                           (count == 1 ? " lock" : " locks") +
                           (run_bits > 0 ? ", runs of " + std::to_string(1U << run_bits) : "");
  if (!selected(name)) return;
  const Updates work(threads, count, run_bits);
  std::vector<Contender> contenders{
      work.by<Lock::run>("atomsmith"), work.by<Lock::libcudacxx>("libcu++ semaphore", target),
      work.by<Lock::lock>("mutex.lock"), work.by<Lock::semaphore>("binary_semaphore"),
      work.by<Lock::table>("lock_table_ref", no_target, 1U << 20)};
  // With fewer locks it takes up to a third of a second.
  if (count >= 16) contenders.push_back(work.by<Lock::spinning>("spinning"));
  measure(name, threads, contenders);
}

/// The size of a bounding box, and packed as an array of those is.
struct Box {
  u32 low[3], high[3];

  __host__ __device__ Box with(u32 item) const {
    Box joined = *this;
    for (u32 axis = 0; axis < 3; ++axis) {
      const u32 at = mix(3 * item + axis);
      // `low` is kept inverted, so that zero bytes are an empty box.
      joined.low[axis] = low[axis] > ~at ? low[axis] : ~at;
      joined.high[axis] = high[axis] > at ? high[axis] : at;
    }
    return joined;
  }
};

template <bool by_table>
__global__ void enclose(Box* boxes, Choice choice, void* locks, u32 slots) {
  const u32 item = thread_index(), index = choice.of(item);
  if constexpr (by_table) {
    as::atomic_ref<Box, device, as::order::relaxed_t>(boxes[index], {static_cast<u32*>(locks), slots})
        .fetch_update([item](const Box& box) { return box.with(item); });
  } else {
    static_cast<as::mutex<device>*>(locks)[index].run([&] { boxes[index] = boxes[index].with(item); });
  }
}

void tables(u32 objects, u32 slots) {
  constexpr u32 threads = 1U << 20;
  const std::string name =
      "1M updates of " + std::to_string(objects) + " boxes, a lock table of " + std::to_string(slots);
  if (!selected(name)) return;
  const Choice choice{objects, 0};
  std::vector<Box> expected(objects);
  for (u32 item = 0; item < threads; ++item) expected[choice.of(item)] = expected[choice.of(item)].with(item);
  const auto run = [&](auto kernel, std::size_t lock_bytes) {
    Box* const boxes = memory.zeros<Box>(objects);
    void* const locks = table_memory.zeros<char>(lock_bytes);
    const double time =
        time_on_device([&] { kernel<<<blocks_for(threads), block_threads>>>(boxes, choice, locks, slots); });
    if (std::memcmp(download(boxes, objects).data(), expected.data(), objects * sizeof(Box)) != 0) {
      throw WrongResult("the boxes differ from the serial result");
    }
    return time;
  };
  measure(
      name, threads,
      {{"atomsmith", [&] { return run(enclose<true>, slots * sizeof(u32)); }},
       {"a mutex for each box", [&] { return run(enclose<false>, objects * sizeof(as::mutex<device>)); }}});
}

/// Each block waits for the one before it, as the rows of a triangular solve do.
template <bool spins>
__global__ void chain(u32* flags, u32* values) {
  if (threadIdx.x != 0) return;
  const u32 link = blockIdx.x;
  if (link > 0) {
    u32* const before = flags + 32 * (link - 1);
    if constexpr (spins) {
      const cuda::atomic_ref<u32, cuda::thread_scope_device> flag(*before);
      while (flag.load(cuda::memory_order_acquire) == 0) {
      }
    } else {
      as::wait(before, 0, as::order::acquire, as::scope::device);
    }
  }
  values[link] = link > 0 ? values[link - 1] + 1 : 1;
  as::store(flags + 32 * link, 1, as::order::release, as::scope::device);
}

template <bool spins>
double run_chain(u32 links) {
  u32* const flags = memory.zeros<u32>(33 * links);
  u32* const values = flags + 32 * links;
  const double time = time_on_device([&] { chain<spins><<<links, 32>>>(flags, values); });
  if (download(values, links).back() != links)
    throw WrongResult("a link ran before the one that it waits for");
  return time;
}

void chains() {
  for (const u32 links : {100U, 1000U, 4000U}) {
    const std::string name = "a chain of " + std::to_string(links) + " waits";
    if (!selected(name)) continue;
    measure(name, links,
            {{"atomsmith", [=] { return run_chain<false>(links); }},
             {"spinning", [=] { return run_chain<true>(links); }, links == 1000 ? 0.8 : no_target}});
  }
}

constexpr u32 phases = 200;
using Ours = as::barrier<device>;
using Theirs = cuda::barrier<cuda::thread_scope_device>;
struct GridSync {};

template <class Barrier>
__global__ void start(Barrier* barrier, u32 expected) {
  init(barrier, expected);
}

/// With `exchanges`, each block writes a value before each phase, and its neighbour checks it afterwards.
template <class Barrier, bool all_arrive, bool exchanges>
__global__ void meet(Barrier* barrier, u32* values, u64* wrong) {
  for (u32 phase = 1; phase <= phases; ++phase) {
    const bool checked = exchanges || phase == phases;
    u32* const row = values + phase % 2 * gridDim.x;
    if (checked && threadIdx.x == 33) row[blockIdx.x] = phase;
    if constexpr (std::is_same_v<Barrier, GridSync>) {
      cooperative_groups::this_grid().sync();
    } else if constexpr (all_arrive) {
      barrier->arrive_and_wait();
    } else {
      __syncthreads();
      if (threadIdx.x == 0) barrier->arrive_and_wait();
      __syncthreads();
    }
    if (checked && threadIdx.x == 65 && row[(blockIdx.x + 1) % gridDim.x] != phase) *wrong = 1;
  }
}

template <class Barrier, bool all_arrive, bool exchanges>
double run_phases(u32 blocks) {
  Barrier* barrier = static_cast<Barrier*>(table_memory.reserve(256));
  u32* values = memory.zeros<u32>(2 * blocks);
  if constexpr (!std::is_same_v<Barrier, GridSync>) {
    start<<<1, 1>>>(barrier, all_arrive ? blocks * block_threads : blocks);
  }
  double time = 0;
  const auto wrong = tally_on_device([&](u64* tally) {
    void* arguments[] = {&barrier, &values, &tally};
    time = time_on_device([&] {
      check(cudaLaunchCooperativeKernel(meet<Barrier, all_arrive, exchanges>, blocks, block_threads,
                                        arguments));
    });
  });
  if (wrong != 0) throw WrongResult("a block passed the barrier before its neighbour had arrived");
  return time;
}

template <bool all_arrive, bool exchanges>
void barriers(const std::string& name, u32 blocks, double target) {
  if (!selected(name)) return;
  measure(name, phases,
          {{"atomsmith", [=] { return run_phases<Ours, all_arrive, exchanges>(blocks); }},
           {"grid.sync()", [=] { return run_phases<GridSync, false, exchanges>(blocks); }, target},
           {"libcu++ barrier", [=] { return run_phases<Theirs, all_arrive, exchanges>(blocks); }}});
}

/// Every thread arrives, and each reads what another wrote. A `void` barrier is `__syncthreads()`.
template <class Barrier>
__global__ void meet_in_block(u64* wrong) {
  __shared__ alignas(8) unsigned char bytes[16];
  __shared__ u32 values[2][block_threads];
  Barrier* const barrier = reinterpret_cast<Barrier*>(bytes);
  if constexpr (!std::is_void_v<Barrier>) {
    if (threadIdx.x == 0) init(barrier, block_threads);
  }
  __syncthreads();
  for (u32 phase = 1; phase <= phases; ++phase) {
    values[phase % 2][threadIdx.x] = phase;
    if constexpr (std::is_void_v<Barrier>) {
      __syncthreads();
    } else {
      barrier->arrive_and_wait();
    }
    if (values[phase % 2][block_threads - 1 - threadIdx.x] != phase) *wrong = 1;
  }
}

template <class Barrier>
double run_block() {
  double time = 0;
  const auto wrong = tally_on_device([&](u64* tally) {
    time = time_on_device([&] { meet_in_block<Barrier><<<multiprocessors(), block_threads>>>(tally); });
  });
  if (wrong != 0) throw WrongResult("a thread passed the barrier before another had arrived");
  return time;
}

void block_barriers() {
  const std::string name = "a block barrier in shared memory";
  if (!selected(name)) return;
  measure(name, phases,
          {{"atomsmith", run_block<as::barrier<as::thread_scope_block>>},
           {"libcu++ barrier", run_block<cuda::barrier<cuda::thread_scope_block>>},
           {"__syncthreads()", run_block<void>}});
}

}  // namespace

void run_suite() {
  const std::pair<u32, double> crowds[] = {{1, 6},     {4, no_target},    {16, 1.3},      {64, no_target},
                                           {256, 1.2}, {4096, no_target}, {1U << 16, 0.9}};
  for (const auto& [count, target] : crowds) locks(count, target);
  for (const u32 run_bits : {2U, 5U}) locks(1U << 16, no_target, run_bits);
  for (const u32 slots : {256U, 4096U, 1U << 13, 1U << 16, 1U << 20}) tables(1U << 18, slots);
  tables(1U << 12, 1U << 20);
  chains();
  const u32 blocks = multiprocessors();
  barriers<false, false>("a grid barrier", blocks, 1);
  barriers<false, true>("a grid barrier, with data", blocks, no_target);
  barriers<false, true>("a grid barrier, with data, 4 blocks a multiprocessor", 4 * blocks, no_target);
  barriers<true, true>("a grid barrier, with data, every thread arrives", blocks, no_target);
  block_barriers();
}

}  // namespace bench
