// In place of Thrust's `sort_by_key` and `reduce_by_key`: a scatter takes its pointers and iterators, in any
// order.

#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <atomsmith/scatter.hpp>

#include "../support/program.hpp"

namespace as = atomsmith;

namespace {

constexpr int bins = 100, count = 1'000'000;

struct bin_of {
  __host__ __device__ int operator()(int i) const { return i % bins; }
};

void sum_by_key(const example::arguments&) {
  const thrust::device_vector<float> weights(count, 0.5F);
  thrust::device_vector<float> sums(bins);
  const auto keys = thrust::make_transform_iterator(thrust::make_counting_iterator(0), bin_of{});

  auto status = as::scatter_reduce<as::op::add>(as::on_gpu{}, sums.data(), bins, keys, weights.data(), count);

  example::require(status.wait() == as::scatter_error::none, "the scatter succeeds");
  example::require(
      thrust::equal(sums.begin(), sums.end(), thrust::make_constant_iterator(0.5F * count / bins)),
      "each sum is right");
  std::printf("all %d sums are right\n", bins);
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, sum_by_key); }
