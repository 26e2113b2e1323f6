// Calls in which lanes work together after a loop or a branch.
#include "../probe.hpp"

#include <atomsmith/block_combiner.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/sync.hpp>

using f16_cell = as::detail::raw<as::detail::types::f16>;

using peaks = as::block_combiner<as::op::max, double>;
PROBE long folded_loop(long* p, long v) { return as::fetch_mul(p, v); }
PROBE long chained_loop(long* p, long v) { return as::fetch_nand(p, v); }
PROBE short loop_on_a_word(short* p, short v) { return as::fetch_mul(p, v); }
PROBE short chained_on_a_word(short* p, short v) { return as::fetch_nand(p, v); }
PROBE void branching_loop(f16_cell* p, f16_cell* v) { as::reduce_max(p, *v); }
PROBE void branching_rewrite(double* p, double v) { as::reduce_max(p, v); }
PROBE void row(float* p, const float (&v)[7]) { as::reduce_row<as::op::add>(p, v); }
PROBE void combined(peaks& combiner, unsigned key, double v) { combiner.update(key, v); }
PROBE void under_a_mutex(as::mutex<>* mutex, int* count) {
  mutex->run([=] { ++*count; });
}
