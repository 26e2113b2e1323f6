// Both ways to name a row's cells. The test instantiates them.
#pragma once

#include "../probe.hpp"

#include <atomsmith/row.hpp>

template <class Op, class T>
ATOMSMITH_HOST_DEVICE void both(T* cells, const T (&values)[6], bool valid) {
  as::reduce_row<Op>(cells, values, as::only_if(valid));
  as::reduce_row<Op>([=](int k) { return cells + 2 * k; }, values);
}
