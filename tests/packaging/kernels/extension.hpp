// Keeps PyTorch's headers away from nvcc, which is slow to read them.
#pragma once

#include <cuda_runtime_api.h>

struct scatter_job {
  const long* keys;
  const void* values;
  long count;
  void* sums;
  void* maxima;
  long cells;
  cudaStream_t stream;
};

void scatter_half(const scatter_job& job);
void scatter_bfloat16(const scatter_job& job);
