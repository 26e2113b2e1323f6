// Clusters of blocks. These compile everywhere, but use them only if the platform `has_clusters`.
#pragma once

#include "harness/compiler.hpp"
#include "harness/platform.hpp"

#if __has_include("cluster_primitives.hpp")
#include "cluster_primitives.hpp"
#else
namespace suite {

template <class T>
SUITE_DEVICE T* in_block(T* shared, unsigned /*rank*/) {
  return shared;
}

SUITE_DEVICE inline void sync_cluster() {}

template <class... Arguments>
void launch_in_clusters(const Arguments&...) {
  fault("this platform has no clusters");
}

}  // namespace suite
#endif
