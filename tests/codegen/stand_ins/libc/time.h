// All that the headers need of a C library, so that clang can compile for a host whose own is not installed.
#pragma once

using time_t = long;
struct timespec {
  time_t tv_sec;
  long tv_nsec;
};

#define CLOCK_MONOTONIC 1
extern "C" int clock_gettime(int, timespec*);
extern "C" int nanosleep(const timespec*, timespec*);
