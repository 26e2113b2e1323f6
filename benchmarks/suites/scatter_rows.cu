// `scatter_reduce` on rows of 32M values in all, with no plan, beside kernels by hand.
#include <atomsmith/half.hpp>
#include <atomsmith/scatter.hpp>

#include "harness/rows_by_hand.cuh"

namespace bench {
namespace {

namespace as = atomsmith;

constexpr u32 values = 32 * mega;

template <class T, class... Options>
void sum(const Rows<T>& rows, Options... options) {
  require(as::scatter_reduce<as::op::add>(as::on_gpu{}, rows.out, rows.size, rows.keys, rows.values,
                                          rows.count, as::row_width{rows.width}, options...));
}

std::string name_of(const char* kind, const Pattern& pattern, bool is_sorted) {
  return kind + (" rows of " + std::to_string(values / pattern.updates)) + ", " + pattern.name +
         (is_sorted ? ", sorted" : "");
}

template <class T>
void beside_hand(const Pattern& pattern, bool is_sorted = false) {
  const std::string name = name_of(sizeof(T) == 4 ? "f32" : "bf16", pattern, is_sorted);
  if (!selected(name)) return;
  const RowCase<T> work(pattern, values / pattern.updates, is_sorted, false);
  std::vector<Contender> contenders{{"atomsmith", work.timed([&] { sum(work.rows); })}};
  const auto add = [&](void (*launch)(const Rows<T>&), const char* shape) {
    contenders.push_back({"by hand", work.timed([&work, launch] { launch(work.rows); }), 0.85, shape});
  };
  add(by_hand::in_runs<1>, "an atomic for each row");
  add(by_hand::in_runs<8>, "runs among 8 rows");
  add(by_hand::in_runs<16>, "runs among 16 rows");
  if (work.rows.width == 128) add(by_hand::through_cache, "a cache of rows");
  // A long run would keep a few threads busy for milliseconds.
  if (pattern.kind != Pattern::Kind::zipf && pattern.addresses >= 4 * kilo)
    add(by_hand::after_sorting, "sorting");
  measure(name, values, contenders);
}

void reproducibly(const Pattern& pattern, bool is_sorted = false) {
  const std::string name = name_of("reproducible f32", pattern, is_sorted);
  if (!selected(name)) return;
  const RowCase<float> work(pattern, values / pattern.updates, is_sorted, false);
  measure(name, values,
          {{"atomsmith", work.timed([&] { sum(work.rows, as::policy::reproducible); })},
           {"our ordinary sum", work.timed([&] { sum(work.rows); })}});
}

template <class T>
void sweep() {
  for (const u32 size : {64U, 4 * kilo, 32 * kilo, 128 * kilo, mega})
    beside_hand<T>(random_among(size, values / 128));
  beside_hand<T>(zipf_over(128 * kilo, values / 128));
  beside_hand<T>(random_among(4 * kilo, values / 128), true);
  for (const u32 width : {4U, 16U, 64U}) {
    const Pattern pattern = random_among(values / width / 16, values / width);
    beside_hand<T>(pattern);
    beside_hand<T>(random_runs(7, pattern.addresses, pattern.updates));
    beside_hand<T>(pattern, true);
  }
}

}  // namespace

void run_suite() {
  sweep<float>();
  sweep<__nv_bfloat16>();
  for (const u32 size : {64U, 4 * kilo, 32 * kilo, 128 * kilo, mega})
    reproducibly(random_among(size, values / 128));
  reproducibly(zipf_over(128 * kilo, values / 128));
  reproducibly(random_among(4 * kilo, values / 128), true);
}

}  // namespace bench
