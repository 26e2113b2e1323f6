// Uses every header that device code can, with no include but atomsmith's own.
#include <atomsmith/atomic.hpp>
#ifndef SINGLE_HEADER
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/block_reserver.hpp>
#include <atomsmith/complex.hpp>
#include <atomsmith/exact_sum.hpp>
#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/half.hpp>
#include <atomsmith/index.hpp>
#include <atomsmith/interop.hpp>
#include <atomsmith/intrinsics.hpp>
#include <atomsmith/macros.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/span.hpp>
#include <atomsmith/sync.hpp>
#endif

namespace as = atomsmith;

struct triple {
  double x, y, z;
};

struct alignas(16) pair {
  double x, y;
};

struct alignas(8) complex_number {
  using value_type = float;
  float parts[2];
  __device__ float real() const { return parts[0]; }
  __device__ float imag() const { return parts[1]; }
};

struct cells {
  float values[8];
  double product;
  unsigned char byte;
  complex_number wave;
  triple wide;
  pair both;
  as::lock_table<> locks;
  as::atomic<long> counter;
  as::atomic_flag flag;
  as::value_index<float, int> least;
  as::exact_sum<float> sum;
  as::fixed_sum<float, 10> fixed[2];
  as::mutex<> mutex;
  as::barrier<> barrier;
  as::counting_semaphore<> semaphore;
  as::latch<> latch;
  unsigned lengths[2];
};

extern "C" __global__ void everything(cells* out, float value) {
  const auto i = as::index_in(as::origin::grid, as::unit::threads);
  as::fetch_max(&out->values[0], value, as::order::relaxed, as::scope::device);
  as::store_mul(&out->product, value, as::order::relaxed, as::policy::contended);
  as::fetch_update(&out->byte, [](unsigned char old) { return static_cast<unsigned char>(old * 3); });
  as::store_add(&out->wave, complex_number{{value, value}});
  as::reduce_min(&out->least, {value, static_cast<int>(i)});
  as::atomic_ref<triple>(out->wide, out->locks).store({1, 2, 3});
  as::atomic_ref<triple>(out->wide, out->locks).fetch_update([](triple old) { return ++old.x, old; });
  const as::atomic_ref<pair> both(out->both, out->locks);
  both.store(both.fetch_update([](pair old) { return pair{old.y, old.x}; }));
  as::intrinsics::atomicMin(&out->values[1], value);
  as::atomic_span<float>(out->values, 8)[i % 8].store_add(value);
  out->counter.fetch_add(1, as::memory_order_release);
  out->flag.wait(true);
  out->sum.add(value);
  const float row[] = {value, 1};
  as::reduce_row<as::op::add>(out->fixed, row);
  as::reduce_row<as::op::max>([=](int k) { return out->values + 2 * k; }, row, as::key(0),
                              as::only_if(i > 0));
  out->mutex.run([&] { out->values[7] += value; });
  if (out->barrier.try_wait_for(out->barrier.arrive(), as::time_limit(1000))) out->flag.clear();
  out->semaphore.acquire();
  out->semaphore.release();
  out->latch.arrive_and_wait();

  using combiner = as::block_combiner<as::op::add, float, 64>;
  __shared__ combiner::storage table;
  combiner sums(table, out->values);
  sums.update(i % 8, value);
  sums.flush();

  __shared__ double memory[32];
  using rows = as::block_combiner<as::op::add, float[2], as::dynamic_slots, as::accumulate_in<double>>;
  rows row_sums(memory, sizeof memory, out->values, 4);
  row_sums.update(i % 4, row);
  row_sums.flush();

  using reserver = as::block_reserver<unsigned, 2>;
  __shared__ reserver::storage scratch;
  out->values[reserver(scratch, out->lengths).reserve(i % 2, 1) % 8] = value;
}

// As CuPy declares it.
class float16 {
  unsigned short data_;

 public:
  __device__ float16() {}
  __device__ unsigned short to_bits() const { return data_; }
};

struct best {
  int value = 1 << 30;
};

struct tagged {
  int* pointer;
  char tag;
};

static_assert(as::atomic<int>{3}.add_fetch(4) == 7);

extern "C" __global__ void other_types(float16* halves, triple* forces, tagged* links,
                                       as::lock_table<>* locks) {
  as::reduce_add(halves, halves[1]);
  as::reduce_add(forces, forces[1]);
  const as::atomic<best> least;
  const tagged next{nullptr, static_cast<char>(least.load().value >> 24)};
  as::atomic_ref<tagged>(links[0], *locks).compare_exchange_strong(links[1], next);
}

#ifdef WITH_HALF
extern "C" __global__ void halves(__half* out, const __half* values) {
  as::atomic_span<__half>(out, 8)[threadIdx.x].store_add(values[0]);
  as::fetch_max(out, values[1]);
}
#endif
