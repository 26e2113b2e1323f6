// Linked after other_file.cu. Its calls must be for this GPU, and for the default stream that waits for all
// others.
#include "common.cuh"

void waits_for_other_streams() {
  cudaStream_t producer;
  CUDA(cudaStreamCreate(&producer));
  // The first round loads the kernels.
  for (int round = 0; round < 2; ++round) {
    int* const bins = zeroed<int>(3);
    const int* const key = bins + 2;
    slowly_set<<<1, 1, 0, producer>>>(bins + 2, 1);
    CHECK(as::scatter_count(as::on_gpu{}, bins, 2, key, 1).wait() == as::scatter_error::none);
    CHECK(round == 0 || download(bins + 1) == 1);
  }
}

void shares_locks() {
  tally* const cells = zeroed<tally>(64);
  cudaStream_t own, other;
  CUDA(cudaStreamCreate(&own));
  CUDA(cudaStreamCreate(&other));
  for (int round = 0; round < 100; ++round) {
    as::scatter_reduce<add_tallies>(as::on_gpu{own}, cells, 64, cycling{}, single_tallies{}, 6400);
    tally_elsewhere(other, cells);
  }
  for (int k = 0; k < 64; ++k) CHECK(download(cells + k).count == 20'000);
}

int main(int count, char**) { count > 1 ? shares_locks() : waits_for_other_streams(); }
