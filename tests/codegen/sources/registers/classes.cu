// One kernel for each class, with one call. The test adds those of the spec's operations.
#include "../probe.hpp"

#include <atomsmith/block_combiner.hpp>
#include <atomsmith/block_reserver.hpp>
#include <atomsmith/exact_sum.hpp>
#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/span.hpp>
#include <atomsmith/sync.hpp>
#include <new>

using u8_cell = unsigned char;
using u64_cell = unsigned long long;
using u128_cell = unsigned __int128;
using f16_cell = as::detail::raw<as::detail::types::f16>;
using f32_cell = float;
using f64_cell = double;

struct wide {
  long words[8];
};
#define ONE(name, T, ...)   \
  KERNEL name(T* p, T* v) { \
    p += threadIdx.x;       \
    v += threadIdx.x;       \
    __VA_ARGS__;            \
  }
ONE(update, u128_cell, *v = as::fetch_update(p, [=](u128_cell x) { return x * *v; }))
ONE(compare, u8_cell, as::compare_exchange_strong(p, *v, 1))
ONE(poll, u128_cell, as::wait(p, *v))
ONE(run_time_order, f64_cell, *v = as::fetch_mul(p, *v, as::memory_order(*v)))
ONE(halves, f16_cell, as::atomic_span<f16_cell>(p, 99).store_add(3, v, blockIdx.x))
ONE(locked, as::atomic<wide>, p->fetch_update([](wide x) { return ++x.words[7], x; }))
ONE(timed, u128_cell, *v = as::wait_until(p, [](u128_cell x) { return x > 9; }, as::time_limit(blockIdx.x)))
ONE(section, as::mutex<>, p->run([&] { v->lock(), v->unlock(); }))
ONE(counted, as::counting_semaphore<>, p->acquire(), v->release())
ONE(latched, as::latch<>, p->arrive_and_wait())
ONE(phased, as::barrier<as::thread_scope_block>, p->arrive_and_wait())
ONE(exact, as::exact_sum<double>, p->add(v->value()), p->add(*v, as::policy::contended))
using fixed = as::fixed_sum<double, 0>;
ONE(row, fixed, as::reduce_row<as::op::add>(p, *(double (*)[4])v, as::only_if(v->is_finite())))
ONE(row_of_halves, f16_cell, as::reduce_row<as::op::add>(p, *(f16_cell (*)[16])v))
ONE(row_apart, f32_cell, as::reduce_row<as::op::mul>([=](int k) { return p + 99 * k; }, *(float (*)[8])v))
KERNEL combined(u64_cell* p, unsigned* keys) {
  using combiner = as::block_combiner<as::op::mul, u64_cell>;
  __shared__ combiner::storage table;
  combiner products(table, p);
  for (unsigned i = threadIdx.x; i < keys[0]; i += 1024) products.update(keys[i], p[i]);
  products.flush();
}
KERNEL combined_rows(float* p, unsigned* keys, const float (*rows)[4]) {
  extern __shared__ char memory[];
  using combiner = as::block_combiner<as::op::add, float[4], as::dynamic_slots, as::accumulate_in<double>>;
  combiner sums(memory, keys[1], p);
  for (unsigned i = threadIdx.x; i < keys[0]; i += 1024) sums.update(keys[i], rows[i]);
  sums.flush();
}
KERNEL reserved(long* p, long* v) {
  __shared__ as::block_reserver<long, 16>::storage scratch;
  v[threadIdx.x] = as::block_reserver<long, 16>(scratch, p).reserve(threadIdx.x % 16, v[threadIdx.x]);
}

// The limits that docs/synchronisation.md states.
#ifdef __CUDACC_DEBUG__
constexpr int most_words = 7, most_constructed = 8;
#else
constexpr int most_words = 63, most_constructed = 16;
#endif
struct padded {
  long words[most_words];
  char last;
};
// Such a value is kept as bytes.
struct zeroed {
  long words[most_words] = {};
  long last = 0;
};
struct made {
  long words[most_constructed] = {};
};

ONE(padded_load, as::atomic<padded>, *(padded*)v = p->load())
ONE(padded_exchange, as::atomic<padded>, *(padded*)v = p->exchange(*(padded*)v))
ONE(padded_compare, as::atomic<padded>, p->compare_exchange_strong(*(padded*)v, ((padded*)v)[1]))
ONE(padded_wait, as::atomic<padded>, p->wait(*(padded*)v))
ONE(padded_until, as::atomic<padded>, *(padded*)v = p->wait_until([](const padded& x) { return x.last > 0; }))
ONE(padded_update, as::atomic<padded>, *(padded*)v = p->fetch_update([](padded x) { return ++x.last, x; }))

ONE(zeroed_load, as::atomic<zeroed>, *(zeroed*)v = p->load())
ONE(zeroed_exchange, as::atomic<zeroed>, *(zeroed*)v = p->exchange(*(zeroed*)v))
ONE(zeroed_compare, as::atomic<zeroed>, p->compare_exchange_strong(*(zeroed*)v, ((zeroed*)v)[1]))
ONE(zeroed_wait, as::atomic<zeroed>, p->wait(*(zeroed*)v))
ONE(zeroed_until, as::atomic<zeroed>, *(zeroed*)v = p->wait_until([](const zeroed& x) { return x.last > 0; }))
ONE(zeroed_update, as::atomic<zeroed>, *(zeroed*)v = p->fetch_update([](zeroed x) { return ++x.last, x; }))

ONE(construct, as::atomic<made>, new (p) as::atomic<made>(*(made*)v))
