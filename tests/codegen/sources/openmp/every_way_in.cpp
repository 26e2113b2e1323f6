// Calls in a region, in a function that is marked for the device, and in one that is not.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;

#include <omp.h>
#include <atomsmith/exact_sum.hpp>
#include <atomsmith/span.hpp>

#pragma omp begin declare target
void marked(int* cells, as::exact_sum<double>* sum);
#pragma omp end declare target

template <class... Options>
void forwarded(int* cell, const Options&... options) {
  as::store_add(cell, 1, options...);
}
void unmarked(int* cell) { forwarded(cell, as::order::relaxed, as::scope::device, as::policy::contended); }

int main() {
  int cells[4] = {}, on_host = 1;
  as::exact_sum<double> sum{};
#pragma omp target teams distribute parallel for map(cells, sum, on_host)
  for (int i = 0; i < 1000; ++i) {
    as::store(&on_host, omp_is_initial_device(), as::order::relaxed);
    as::fetch_max(cells, i, as::memory_order_relaxed, as::scope::device);
    unmarked(cells + 1);
    marked(cells + 2, &sum);
  }
  int of_team = 0;
#pragma omp target teams num_teams(1) map(of_team)
  {
    int shared = 0;
#pragma omp parallel for
    for (int i = 0; i < 100; ++i) {
      int own = 1;
      as::fetch_add(&shared, as::add_fetch(&own, 1), as::scope::block);
    }
    of_team = as::add_fetch(&shared, 1);
  }
  return on_host || of_team != 201 || cells[0] != 999 || cells[1] != 1000 || cells[2] != 2000 ||
         cells[3] != 3000 || sum.value() != 500;
}
