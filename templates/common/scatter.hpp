/// @file
/// `scatter_reduce` and its relatives, which reduce whole arrays by key on a GPU or a CPU, and `scatter_view`.
#pragma once

#include "detail/array/cpu.hpp"
#include "detail/array/functions.hpp"
#include "detail/array/gpu.hpp"
#include "detail/array/view.hpp"
