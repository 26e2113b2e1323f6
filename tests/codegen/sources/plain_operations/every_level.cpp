// ENTRY and SHARED mark a kernel and its shared memory, and are empty on the host.
#include "common.hpp"

ENTRY void reduce(short* cells, wide* states, as::lock_table<>* locks) {
  const short values[] = {1, 2};
  as::reduce_op<first>(cells, 1);
  as::reduce_row<first>(cells, values);
  using combiner = as::block_combiner<first, wide, 64>;
  SHARED combiner::storage table;
  combiner totals(table, {states, *locks});
  totals.update(1, states[0]);
  totals.flush();
}
