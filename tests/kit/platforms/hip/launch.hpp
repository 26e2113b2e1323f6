#pragma once

#include "platforms/kernels/launch.hpp"
