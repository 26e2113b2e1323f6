#include <atomsmith/scatter.hpp>
#include <vector>
#include "simulated_gpu.hpp"
namespace as = atomsmith;

template <class Where>
bool finds_divisors(Where where, unsigned size) {
  std::vector<unsigned> index, values, out(size);
  for (unsigned i = 0; i < 400'000; ++i) {
    index.push_back(i % size);
    values.push_back((i % size + 1) * (i / size + 2));
  }
  auto status =
      as::scatter_reduce<as::op::gcd>(where, out.data(), size, index.data(), values.data(), index.size());
  for (unsigned k = 0; k < size; ++k) {
    if (out[k] != k + 1) return false;
  }
  return status.wait() == as::scatter_error::none;
}

int main() {
  for (unsigned size : {9U, 100'000U}) {
    if (!finds_divisors(as::on_cpu{3}, size) || !finds_divisors(suite::OnSimulatedGpu{}, size)) return 1;
  }
}
