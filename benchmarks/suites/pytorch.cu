// `scatter_reduce` on PyTorch's tensors, for pytorch.py to load. Each function returns null or the text of an
// error.
#include <atomsmith/half.hpp>
#include <atomsmith/scatter.hpp>

namespace {

namespace as = atomsmith;
using std::size_t;

template <class Op, class T, class Index, class... Options>
const char* scatter(void* out, size_t size, const void* index, const void* values, size_t count,
                    Options... options) {
  const auto status =
      as::scatter_reduce<Op>(as::on_gpu{}, static_cast<T*>(out), size, static_cast<const Index*>(index),
                             static_cast<const T*>(values), count, options...);
  return status.error() == as::scatter_error::none ? nullptr : status.message();
}

constexpr unsigned width = 128;

}  // namespace

#define FUNCTION(name)                                                                            \
  extern "C" const char* name(void* out, [[maybe_unused]] size_t size, void* index, void* values, \
                              size_t count)

FUNCTION(sum_int32) { return scatter<as::op::add, float, int>(out, size, index, values, count); }
FUNCTION(sum_int64) { return scatter<as::op::add, float, long long>(out, size, index, values, count); }
FUNCTION(amax_int32) { return scatter<as::op::fmaximum, float, int>(out, size, index, values, count); }
FUNCTION(reproducible_int32) {
  return scatter<as::op::add, float, int>(out, size, index, values, count, as::policy::reproducible);
}
FUNCTION(rows_float32) {
  return scatter<as::op::add, float, long long>(out, size, index, values, count, as::row_width{width});
}
FUNCTION(rows_bfloat16) {
  return scatter<as::op::add, __nv_bfloat16, long long>(out, size, index, values, count,
                                                        as::row_width{width});
}
FUNCTION(reproducible_rows) {
  return scatter<as::op::add, float, long long>(out, size, index, values, count, as::row_width{width},
                                                as::policy::reproducible);
}
