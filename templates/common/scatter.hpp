/// @file
/// `scatter_reduce` and its relatives, which reduce whole arrays by key on a GPU or a CPU, and `scatter_view`.
///
/// `where` is `on_gpu{stream}` or `on_cpu{threads}`. `size` and `count` count rows. `index` and `values` are pointers,
/// or views with an `operator[]`. A `scatter_plan` may stand in for the index, and `gathered` for the values. The
/// options are `row_width`, `skip_index`, `scratch`, `scratch_query`, `policy::reproducible` and
/// `policy::keep_subnormals`.
#pragma once

#include "detail/array/cpu.hpp"
#include "detail/array/functions.hpp"
#include "detail/array/gpu.hpp"
#include "detail/array/view.hpp"
