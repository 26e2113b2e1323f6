#include "../host/backend.hpp"
namespace atomsmith::detail::guest {
struct backend : host::backend {};
}  // namespace atomsmith::detail::guest
