// Short names for the probes.
#pragma once

#include "../probe.hpp"

using namespace as::order;
using namespace as::space;
namespace scope = as::scope;
#define LANE __builtin_amdgcn_workitem_id_x()
