/// @file
/// The core: free functions, `atomic`, `atomic_ref`, `atomic_flag`, `value_index` and `is_native_v`.
#pragma once

#include "detail/base/compiler.hpp"

ATOMSMITH_DETAIL_PUSH_WARNINGS
#include "detail/api/atomic.hpp"
#include "detail/api/atomic_flag.hpp"
#include "detail/api/named_functions.hpp"
#include "detail/api/queries.hpp"
#include "detail/api/standard_names.hpp"
#include "detail/api/value_index.hpp"
ATOMSMITH_DETAIL_POP_WARNINGS
