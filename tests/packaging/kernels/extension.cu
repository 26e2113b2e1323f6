// The device half of a PyTorch extension. PyTorch builds it with the operators of the half types off.
#include <atomsmith/half.hpp>
#include <atomsmith/index.hpp>
#include <atomsmith/span.hpp>

#include "extension.hpp"

namespace as = atomsmith;

namespace {

template <class T>
__global__ void scatter(const long* keys, const T* values, long count, as::atomic_span<T> sums, T* maxima) {
  const auto i = static_cast<long>(as::index_in(as::origin::grid, as::unit::threads));
  if (i >= count) return;
  sums[keys[i]].store_add(values[i], as::order::relaxed, as::scope::device);
  as::store_max(&maxima[keys[i]], values[i], as::order::relaxed, as::scope::device);
}

template <class T>
void launch(const scatter_job& job) {
  scatter<T><<<(job.count + 255) / 256, 256, 0, job.stream>>>(
      job.keys, static_cast<const T*>(job.values), job.count,
      as::atomic_span<T>(static_cast<T*>(job.sums), job.cells), static_cast<T*>(job.maxima));
}

}  // namespace

void scatter_half(const scatter_job& job) { launch<__half>(job); }
void scatter_bfloat16(const scatter_job& job) { launch<__nv_bfloat16>(job); }
