// Time against contention: the same updates spread over 1 to 1M addresses. plot.py draws it.
#include "harness/libcudacxx.cuh"
#include "harness/persistent.cuh"

void bench::run_suite() {
  for (unsigned addresses = 1; addresses <= mega; addresses *= 4) {
    Pattern pattern = random_among(addresses, 4 * mega);
    pattern.name = std::to_string(addresses);
    compare<Add<float>>("f32 add", pattern,
                        {{"block_combiner", through_combiner<op::add, float>},
                         {"reduce_add", in_global<Reduce<op::add>, float>},
                         {"store_add", in_global<Store<op::add>, float>},
                         {"atomicAdd", in_global<AtomicAdd, float>}});
    compare<Max<float>>("f32 max", pattern,
                        {{"block_combiner", through_combiner<op::max, float>},
                         {"reduce_max", in_global<Reduce<op::max>, float>},
                         {"store_max", in_global<Store<op::max>, float>},
                         {"libcu++", in_global<Unread<Libcudacxx<op::max>>, float>}});
  }
}
