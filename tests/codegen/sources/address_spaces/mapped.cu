// A pointer to another block's shared memory.
#include "../probe.hpp"

#include <cooperative_groups.h>

KERNEL mapped() {
  __shared__ int count;
  as::fetch_add(cooperative_groups::this_cluster().map_shared_rank(&count, 0), 1);
}
