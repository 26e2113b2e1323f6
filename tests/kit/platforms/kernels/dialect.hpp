// The kernel language that CUDA and HIP have in common.
#pragma once

#define SUITE_GPU 1
#define SUITE_CUDA_SYNTAX 1
#define SUITE_DEVICE __device__
#define SUITE_HOST_DEVICE __host__ __device__
#define SUITE_SHARED(name, ...) __shared__ ::suite::Same<__VA_ARGS__> name
