#include <mylib/block_combiner.hpp>
using combiner = mylib::block_combiner<mylib::op::add, int>;
void use(combiner::storage& table, int* out) {
  combiner sums(table, out);
  sums.update(0, 1);
  sums.flush();
}
