// What the bundled operations mean, written from their documentation and not from their formulas.
#pragma once

#include <functional>
#include <string>

#include "cells/table.hpp"

namespace suite {

using Reference = std::function<Bits(Bits old, Bits operand)>;

/// Empty if the operation or the type is not one of the bundled ones.
Reference reference_for(const Type& type, const std::string& operation);

}  // namespace suite
