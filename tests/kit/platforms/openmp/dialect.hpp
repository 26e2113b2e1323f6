// Plain C++ in OpenMP's `target` regions. What a region calls is compiled for the device without a mark.
#pragma once

#define SUITE_GPU 0
#define SUITE_CUDA_SYNTAX 0
#define SUITE_DEVICE
#define SUITE_HOST_DEVICE
#define SUITE_SHARED(name, ...) ::suite::Same<__VA_ARGS__> name
