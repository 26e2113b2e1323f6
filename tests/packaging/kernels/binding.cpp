#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include "extension.hpp"

namespace {

void scatter(const at::Tensor& keys, const at::Tensor& values, const at::Tensor& sums,
             const at::Tensor& maxima) {
  const scatter_job job{static_cast<const long*>(keys.data_ptr()),
                        values.data_ptr(),
                        values.numel(),
                        sums.data_ptr(),
                        maxima.data_ptr(),
                        sums.numel(),
                        c10::cuda::getCurrentCUDAStream().stream()};
  if (values.scalar_type() == c10::ScalarType::Half) {
    scatter_half(job);
  } else {
    scatter_bfloat16(job);
  }
}

}  // namespace

TORCH_LIBRARY(atomsmith_test, library) { library.def("scatter", &scatter); }
