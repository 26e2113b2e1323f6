// `atomic_span`, which may use packed and vector instructions because it knows its bounds.
#include <atomsmith/half.hpp>
#include <atomsmith/span.hpp>

#include "harness/updates.cuh"

namespace bench {
namespace {

template <class T>
using Span = as::atomic_span<T, as::thread_scope_device>;

__global__ void add_halves(ArraysOf<__half> arrays) {
  const u32 i = thread_index();
  const Span<__half> span(arrays.cells, arrays.cell_count);
  span[arrays.keys[i]].store_add(arrays.operands[i], as::order::relaxed);
}

void launch_halves(const Arrays& arrays) {
  add_halves<<<blocks_for(arrays.updates), block_threads>>>(arrays.as<__half>());
}

/// The floor: the packed instruction alone, which is wrong at the ends of an array.
struct UncheckedPair {
  __device__ static void apply(__half* cell, __half operand) {
    const bool upper = reinterpret_cast<size_t>(cell) % sizeof(__half2) != 0;
    const u32 bits = __half_as_ushort(operand);
    const u32 pair = upper ? bits << 16 | 0x8000U : 0x80000000U | bits;
    asm volatile("red.relaxed.gpu.global.add.noftz.f16x2 [%0], %1;"
                 :
                 : "l"(__cvta_generic_to_global(cell - upper)), "r"(pair)
                 : "memory");
  }
};

constexpr u32 run_length = 4;

/// Each thread adds a run of operands to the cells that start at its first key.
template <bool ThroughSpan>
__global__ void add_runs(ArraysOf<float> arrays) {
  const u32 i = thread_index() * run_length;
  const u32 first = arrays.keys[i];
  const float4 loaded = *reinterpret_cast<const float4*>(arrays.operands + i);
  const float run[run_length] = {loaded.x, loaded.y, loaded.z, loaded.w};
  if constexpr (ThroughSpan) {
    Span<float>(arrays.cells, arrays.cell_count).store_add(first, run, run_length, as::order::relaxed);
  } else {
    for (u32 k = 0; k < run_length; ++k) atomicAdd(arrays.cells + first + k, run[k]);
  }
}

template <bool ThroughSpan>
void launch_runs(const Arrays& arrays) {
  add_runs<ThroughSpan><<<blocks_for(arrays.updates / run_length), block_threads>>>(arrays.as<float>());
}

// Embedding gradients: each update adds a row of bf16 to the table's row of its key. A thread has 16 bytes of
// it.
using Bfloat = __nv_bfloat16;
constexpr u32 row_length = 128, row_updates = 256 * kilo, piece_length = 8;

struct Rows {
  Bfloat* table;
  std::size_t table_size;
  const u32* keys;
  Bfloat* operands;

  __device__ std::size_t cell_of(u32 operand) const {
    return std::size_t{keys[operand / row_length]} * row_length + operand % row_length;
  }
};

/// Few operands are not zero, so that every partial sum is exact in a bf16. `sums` gets the right result.
__global__ void draw_rows(Rows rows, float* sums) {
  const u32 i = thread_index();
  const u64 random = Draw{i, 0}.random();
  const float operand = random % 96 != 0 ? 0.0F : random >> 63 ? 1.0F : -1.0F;
  rows.operands[i] = Bfloat(operand);
  if (operand != 0) atomicAdd(sums + rows.cell_of(i), operand);
}

enum class Way { span, wide_red, pairs };

template <Way How>
__global__ void add_rows(Rows rows) {
  const u32 i = thread_index() * piece_length;
  const uint4 piece = __ldcs(reinterpret_cast<const uint4*>(rows.operands + i));
  const std::size_t first = rows.cell_of(i);
  if constexpr (How == Way::span) {
    Bfloat run[piece_length];
    memcpy(static_cast<void*>(run), &piece, sizeof piece);
    Span<Bfloat>(rows.table, rows.table_size).store_add(first, run, piece_length, as::order::relaxed);
  } else if constexpr (How == Way::wide_red) {
    asm volatile("red.relaxed.gpu.global.add.noftz.v4.bf16x2 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(rows.table + first), "r"(piece.x), "r"(piece.y), "r"(piece.z), "r"(piece.w)
                 : "memory");
  } else {
    const u32 pairs[] = {piece.x, piece.y, piece.z, piece.w};
    for (u32 k = 0; k < 4; ++k) {
      asm volatile("red.relaxed.gpu.global.add.noftz.bf16x2 [%0], %1;"
                   :
                   : "l"(rows.table + first + 2 * k), "r"(pairs[k])
                   : "memory");
    }
  }
}

/// The table starts `offset` elements past a multiple of 16 bytes, which rules out the wide instruction
/// alone.
void bfloat_rows(Pattern pattern, u32 offset = 0) {
  pattern.updates = row_updates;
  const std::string where = offset ? ", " + std::to_string(2 * offset) + " bytes off" : "";
  const std::string name = "bf16 rows through atomic_span, " + pattern.name + where;
  if (!selected(name)) return;

  static Buffer table, operands, reference;
  const std::size_t size = std::size_t{pattern.addresses} * row_length;
  constexpr u32 count = row_updates * row_length;
  const Rows rows{table.reserve_for<Bfloat>(size + offset) + offset, size, keys_of(pattern).on_device,
                  operands.reserve_for<Bfloat>(count)};
  float* const sums = reference.zeros<float>(size);
  draw_rows<<<blocks_for(count), block_threads>>>(rows, sums);

  const auto checked = [&](void (*kernel)(Rows)) {
    return [=] {
      clear(rows.table, size);
      const double time =
          time_on_device([&] { kernel<<<blocks_for(count / piece_length), block_threads>>>(rows); });
      require_close(rows.table, sums, size);
      return time;
    };
  };
  std::vector<Contender> contenders{{"atomsmith", checked(add_rows<Way::span>)}};
  if (offset == 0) contenders.push_back({"a 16-byte red", checked(add_rows<Way::wide_red>), 0.97});
  contenders.push_back({"four packed reds", checked(add_rows<Way::pairs>), offset ? 0.97 : no_target});
  measure(name, count, contenders);
}

struct MaxOfHalves : Idempotent<__half> {
  __host__ __device__ static __half initial() { return __half(-4096.0F); }
  __host__ __device__ static __half operand(Draw draw) {
    return __half(static_cast<float>(draw.random() % 4096) - 2048);
  }
  __host__ __device__ static __half apply(__half old, __half operand) {
    return static_cast<float>(old) < static_cast<float>(operand) ? operand : old;
  }
};

template <class... Options>
__global__ void raise_halves(ArraysOf<__half> arrays) {
  const u32 i = thread_index();
  const Span<__half> span(arrays.cells, arrays.cell_count);
  span[arrays.keys[i]].store_max(arrays.operands[i], as::order::relaxed, Options{}...);
}

template <class... Options>
void maxima(const std::string& title, const Pattern& pattern) {
  const auto launch = [](const Arrays& arrays) {
    raise_halves<Options...><<<blocks_for(arrays.updates), block_threads>>>(arrays.as<__half>());
  };
  compare<MaxOfHalves>(title, pattern,
                       {{"atomsmith", {launch, false}},
                        {"the same call on a pointer", in_global<Store<op::max, Options...>, __half>}});
}

void halves(const Pattern& pattern, double target) {
  compare<Add<__half>>("f16 add through atomic_span", pattern,
                       {{"atomsmith", {launch_halves, false}},
                        {"atomicAdd", in_global<AtomicAdd, __half>, target},
                        {"a bare packed red", in_global<UncheckedPair, __half>}});
}

}  // namespace

void run_suite() {
  halves(random_among(256, 256 * kilo), 500);
  halves(one_per_thread(), 2);

  for (const u32 rows : {64U, 32 * kilo, mega}) bfloat_rows(random_among(rows));
  bfloat_rows(zipf_over(128 * kilo));
  Pattern sorted = sorted_runs(64, 0);
  sorted.addresses = row_updates / sorted.run_length;
  bfloat_rows(sorted);
  for (const u32 offset : {2U, 4U}) bfloat_rows(random_among(32 * kilo), offset);

  for (const Pattern& pattern :
       {random_among(256, 4 * mega), random_among(mega, 4 * mega), one_per_thread(4 * mega)}) {
    maxima("f16 max through atomic_span", pattern);
    maxima<contended>("contended f16 max through atomic_span", pattern);
  }

  Pattern consecutive = one_per_thread();
  consecutive.name = "four consecutive per thread";
  compare<Add<float>>("f32 add through atomic_span", consecutive,
                      {{"atomsmith", {launch_runs<true>, false}},
                       {"atomicAdd", {launch_runs<false>, false}, no_target, "four per thread"},
                       {"atomicAdd", in_global<AtomicAdd, float>, no_target, "one per thread"}});
}

}  // namespace bench
