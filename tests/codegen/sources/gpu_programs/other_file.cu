// The same calls as main_file.cu makes, for a file with other flags or for a library.
#include "common.cuh"

void count_elsewhere(int* bins, const int* keys) { as::scatter_count(as::on_gpu{}, bins, 2, keys, 1).wait(); }

void tally_elsewhere(cudaStream_t stream, tally* cells) {
  as::scatter_reduce<add_tallies>(as::on_gpu{stream}, cells, 64, cycling{}, single_tallies{}, 6400);
}
