// Each function of scatter.hpp, for a GPU too if the file is for one.
#include <atomsmith/scatter.hpp>

namespace as = atomsmith;

template <class Where>
static void scatters(Where where, float* out, long* positions, const int* index, const float* values,
                     long count) {
  as::scatter_reduce<as::op::add>(where, out, 9, index, values, count, as::row_width{count}).wait();
#ifndef __CUDACC__
  as::scatter_reduce<as::op::add>(where, out, 9, index, values, count, as::policy::reproducible);
  as::scatter_mean(where, out, 9, index, values, count);
  as::scatter_mean(where, positions, 9, index, index, count);
  as::scatter_arg<as::op::max>(where, out, positions, 9, index, values, count);
#endif
  as::scatter_view<as::op::add, float> view(where, out, 9);
  view = as::scatter_view<as::op::add, float>(view);
  view.access().update(static_cast<unsigned>(*positions), *values);
  view.flush();
}

void use(float* out, long* positions, const int* index, const float* values, long count) {
#ifdef __CUDACC__
  scatters(as::on_gpu{}, out, positions, index, values, count);
#else
  scatters(as::on_cpu{}, out, positions, index, values, count);
#endif
}
