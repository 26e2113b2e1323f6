// The structs of tests/structs, and `log_add_exp`, with no standard library.
#include <library.hpp>

extern "C" __global__ void summarise(shapes::Group* groups, shapes::Moments* samples, float* log_sum,
                                     records::lock_table<>* locks, float value) {
  using Combiner = records::block_combiner<records::op::merge, shapes::Moments, 64>;
  __shared__ Combiner::storage table;
  Combiner pooled(table, {samples, *locks});
  pooled.update(threadIdx.x % 4, {1, value, 0});
  pooled.flush();
  records::reduce_tally(groups, {value, value, 1});
  records::reduce_log_add_exp(log_sum, value);
}
