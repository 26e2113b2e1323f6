// Plain C++. Each thread is a block of its own, so its shared memory is its stack.
#pragma once

#define SUITE_GPU 0
#define SUITE_CUDA_SYNTAX 0
#define SUITE_DEVICE
#define SUITE_HOST_DEVICE
#define SUITE_SHARED(name, ...) ::suite::Same<__VA_ARGS__> name
