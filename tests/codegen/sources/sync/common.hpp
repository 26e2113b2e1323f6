// What the host's programs share.
#pragma once

#include <atomsmith/sync.hpp>
#include <chrono>
#include <mutex>
#include <thread>

#include "../check.hpp"

namespace as = atomsmith;
using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;
