#include <atomsmith/atomic.hpp>
using namespace atomsmith;
static_assert(lowering_v<op::add, int, target::gfx942> == lowering::cas_loop);
static_assert(is_native_v<op::add, int, target::gfx942, scope::device_t>);
