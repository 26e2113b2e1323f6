// `block_combiner` with other table sizes and grids, each as a baseline for the defaults: a ratio
// below 1 has beaten them. It runs only when asked for.
#include "harness/persistent.cuh"

namespace bench {
namespace {

template <unsigned Slots, unsigned Threads, unsigned Blocks, unsigned Quads>
Entry variant() {
  static const std::string name = std::to_string(Slots) + " slots, " + std::to_string(Blocks) + " x " +
                                  std::to_string(Threads) + " threads, " + std::to_string(Quads) + " quads";
  return {name.c_str(), through_combiner<op::add, float, Grid<Slots, Threads, Blocks, Quads>>};
}

}  // namespace

void run_suite() {
  for (const Pattern& pattern : {one_address(), random_among(256), zipf_over(mega), random_among(mega)}) {
    compare<Add<float>>("f32 add through block_combiner", pattern,
                        {{"atomsmith", through_combiner<op::add, float>},
                         variant<2048, 512, 4, 1>(),
                         variant<2048, 512, 4, 2>(),
                         variant<4096, 1024, 2, 1>(),
                         variant<4096, 512, 4, 2>(),
                         variant<2048, 256, 8, 2>(),
                         variant<4096, 512, 4, 1>(),
                         variant<2048, 1024, 2, 1>(),
                         variant<4096, 1024, 2, 2>(),
                         variant<4096, 1024, 1, 4>()});
  }
}

}  // namespace bench
