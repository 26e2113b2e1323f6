// What every example's `main` does.
#pragma once

#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "device.hpp"
#include "input.hpp"

namespace example {

using arguments = std::vector<std::string>;

inline void require(bool right, const char* claim) {
  if (!right) throw std::runtime_error(std::string("WRONG ANSWER: it is not so that ") + claim);
}

/// The exit status is 0 for a checked answer, 1 for a failure, 2 for bad input and 77 without a GPU.
inline int run(int argc, char** argv, void (*program)(const arguments&)) {
  if (!has_device()) {
    std::puts("skipped: no GPU was found");
    return 77;
  }
  try {
    program(arguments(argv + 1, argv + argc));
    return 0;
  } catch (const bad_input& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace example
