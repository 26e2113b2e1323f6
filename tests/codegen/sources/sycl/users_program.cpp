// SYCL's own idioms around atomsmith's calls, on a device from which HIDDEN_EXTENSIONS takes some features.
#include <atomsmith/atomic.hpp>
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/half.hpp>
#include <atomsmith/interop.hpp>
#include <atomsmith/row.hpp>
#include <atomsmith/scatter.hpp>

#include <CL/cl.h>
#include <dlfcn.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <sstream>
#include <string>
#include <sycl/sycl.hpp>

namespace as = atomsmith;

/// Stands between SYCL's runtime and OpenCL's.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* answer, size_t* size) {
  static const auto real = reinterpret_cast<decltype(&clGetDeviceInfo)>(
      dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetDeviceInfo"));
  const int error = real(device, what, room, answer, size);
  if (error != 0 || what != CL_DEVICE_EXTENSIONS || answer == nullptr) return error;
  std::istringstream names(std::getenv("HIDDEN_EXTENSIONS"));
  for (std::string name; names >> name;) {
    while (char* const found = std::strstr(static_cast<char*>(answer), name.c_str())) *found = 'x';
  }
  return 0;
}

static_assert(as::interop::to_sycl(as::order::acq_rel) == sycl::memory_order::acq_rel);
static_assert(as::interop::to_sycl(as::scope::block) == sycl::memory_scope::work_group);
static_assert(as::interop::to_sycl(as::scope::cluster) == sycl::memory_scope::device);

namespace {

struct Cells {
  int count, keyed[3];
  float sum, peak, product, log_sum;
  sycl::half half;
  sycl::ext::oneapi::bfloat16 brain;
  unsigned char byte;
};

/// None of this needs 8-byte atomics or `double`.
bool idioms(sycl::queue& queue) {
  auto* const cells = new (sycl::malloc_shared<Cells>(1, queue)) Cells{};
  cells->product = 1;
  // No nd_range, and a last sub-group that is not full.
  queue.parallel_for(101, [=](sycl::id<1> id) {
    const int i = int(id);
    as::reduce_add(&cells->sum, 0.5f);
    as::reduce_max(&cells->peak, float(i));
    as::fetch_mul(&cells->product, i < 10 ? 2.f : 1.f, as::order::relaxed, as::scope::device);
    as::reduce_log_add_exp(&cells->log_sum, 0.f);
    as::fetch_add(&cells->half, sycl::half(1));
    as::reduce_add(&cells->brain, sycl::ext::oneapi::bfloat16(1));
    as::fetch_add(&cells->byte, 2);
  });
  // Rows of five, so that sub-groups span several rows and some are not full.
  queue.parallel_for(sycl::nd_range<2>({14, 10}, {7, 5}), [=](sycl::nd_item<2> item) {
    using counter = as::block_combiner<as::op::add, int>;
    auto table = sycl::ext::oneapi::group_local_memory_for_overwrite<counter::storage>(item.get_group());
    counter keyed(*table, cells->keyed);
    keyed.update(item.get_global_linear_id() % 3, 1);
    keyed.flush();
  });
  queue.wait_and_throw();
  {
    sycl::buffer<int> counts(&cells->count, 1);
    queue.submit([&](sycl::handler& commands) {
      const sycl::accessor count(counts, commands);
      const sycl::local_accessor<int> own(1, commands);
      commands.parallel_for(sycl::nd_range<1>(256, 64), [=](sycl::nd_item<1> item) {
        if (item.get_group().leader()) own[0] = 0;
        sycl::group_barrier(item.get_group());
        as::atomic_ref<int, as::thread_scope_block>(own[0]) += 2;
        sycl::group_barrier(item.get_group());
        if (item.get_group().leader()) as::reduce_add(&count[0], own[0]);
      });
    });
  }
  const Cells& c = *cells;
  return c.sum == 50.5f && c.peak == 100 && c.product == 1024 &&
         std::abs(c.log_sum - std::log(102.f)) < 1e-3f && c.half == 101 && c.brain == 101.f &&
         c.byte == 202 && c.count == 512 && c.keyed[0] == 47 && c.keyed[1] == 47 && c.keyed[2] == 46;
}

bool private_variables(sycl::queue& queue) {
  auto* const right = new (sycl::malloc_shared<int>(1, queue)) int{};
  queue.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    const auto id = short(item.get_global_id(0));
    short narrow = id;
    int row[] = {1, 2, 3};
    const int values[] = {id, 1, 2};
    const short old = as::fetch_add(&narrow, short{40});
    as::reduce_row<as::op::add>(row, values);
    if (old == id && narrow == id + 40 && row[0] == id + 1 && row[2] == 5) as::reduce_add(right, 1);
  });
  queue.wait_and_throw();
  return *right == 64;
}

bool wide(sycl::queue& queue) {
  auto* const cell = new (sycl::malloc_shared<long long>(1, queue)) long long{};
  queue.parallel_for(100, [=](sycl::id<1>) { as::fetch_add(cell, 1LL << 32); }).wait_and_throw();
  return *cell == 100LL << 32;
}

}  // namespace

int main(int, char** arguments) try {
  const std::string name = arguments[1];
  sycl::queue queue;
  if (name == "no_queue") {
    int* const cells = sycl::malloc_device<int>(2, queue);
    std::cout << as::scatter_count(as::on_gpu{}, cells, 1, cells + 1, 1).message();
  } else {
    std::cout << ((name == "wide" ? wide(queue) : idioms(queue) && private_variables(queue)) ? "right"
                                                                                             : "wrong");
  }
} catch (const sycl::exception& error) {
  std::cout << error.what();
}
