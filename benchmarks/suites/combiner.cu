// Scatter-add through `block_combiner`, beside `atomicAdd` in the better of two kernel shapes.
#include "harness/libcudacxx.cuh"
#include "harness/persistent.cuh"

namespace bench {
namespace {

template <size_t Size = ~size_t{0}>
void scatter_add(const Pattern& pattern, double target) {
  const std::string told = Size == ~size_t{0} ? "" : " that knows the size";
  compare<Add<float>>("f32 add through block_combiner" + told, pattern,
                      {{"atomsmith", through_combiner<op::add, float, Grid<>, Size>},
                       {"atomicAdd", in_global<AtomicAdd, float>, target, "one per thread"},
                       {"atomicAdd", on_persistent_grid<AtomicAdd, float>, target, "persistent grid"}});
}

}  // namespace

void run_suite() {
  scatter_add(one_address(), 350);
  scatter_add(random_among(256), 50);
  scatter_add<256>(random_among(256), 50);
  scatter_add(zipf_over(mega), 11);
  scatter_add(random_among(mega), 0.97);

  compare<Max<float>>("f32 max through block_combiner that knows the size", random_among(256),
                      {{"atomsmith", through_combiner<op::max, float, Grid<>, 256>},
                       {"libcu++", libcudacxx::store_max<float>()}});
}

}  // namespace bench
