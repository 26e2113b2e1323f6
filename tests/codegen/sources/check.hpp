// For programs whose exit status is the result.
#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(...) ((__VA_ARGS__) ? void() : (std::puts(#__VA_ARGS__), std::exit(1)))
