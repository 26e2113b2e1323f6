// Clusters of blocks, which NVIDIA GPUs have from sm_90.
#pragma once

namespace suite {

/// The same variable in the shared memory of the block with that rank in this cluster.
template <class T>
__device__ T* in_block(T* shared, [[maybe_unused]] unsigned rank) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  return static_cast<T*>(__cluster_map_shared_rank(shared, rank));
#else
  return shared;
#endif
}

__device__ inline void sync_cluster() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
#endif
}

template <class Argument>
void launch_in_clusters(void (*kernel)(Argument), unsigned blocks, unsigned threads,
                        unsigned blocks_per_cluster, const Argument& argument) {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {blocks_per_cluster, 1, 1};
  const cudaLaunchConfig_t config{blocks, threads, 0, nullptr, &cluster, 1};
  cudaLaunchKernelEx(&config, kernel, argument);
}

}  // namespace suite
