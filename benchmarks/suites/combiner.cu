// Scatter-add through `block_combiner`, beside `atomicAdd` in the better of two kernel shapes.
#include "harness/persistent.cuh"

namespace bench {
namespace {

void scatter_add(const Pattern& pattern, double target) {
  compare<Add<float>>("f32 add through block_combiner", pattern,
                      {{"atomsmith", through_combiner<op::add, float>},
                       {"atomicAdd", in_global<AtomicAdd, float>, target, "one per thread"},
                       {"atomicAdd", on_persistent_grid<AtomicAdd, float>, target, "persistent grid"}});
}

}  // namespace

void run_suite() {
  scatter_add(one_address(), 350);
  scatter_add(random_among(256), 50);
  scatter_add(zipf_over(mega), 11);
  scatter_add(random_among(mega), 0.97);
}

}  // namespace bench
