// SYCL's native cells beside `sycl::atomic_ref`, on the default device.
#include <atomsmith/atomic.hpp>

#include <algorithm>
#include <sycl/sycl.hpp>

#include "harness/measure.hpp"
#include "harness/rules.hpp"

namespace bench {
namespace {

namespace as = atomsmith;

constexpr u32 updates = 1U << 20;
/// On a CPU the times scatter widely.
constexpr int rounds = 31;

template <class T>
using Reference = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

template <class R>
class Workload {
 public:
  using T = typename R::Value;

  Workload(sycl::queue& queue, u32 addresses) : queue_(queue), expected_(addresses, R::initial()) {
    std::vector<u32> keys(updates);
    std::vector<T> operands(updates);
    for (u32 i = 0; i < updates; ++i) {
      const u32 key = keys[i] = static_cast<u32>(scramble(i) % addresses);
      operands[i] = R::operand({i, 0});
      expected_[key] = R::apply(expected_[key], operands[i]);
    }
    queue_.copy(keys.data(), keys_, updates);
    queue_.copy(operands.data(), operands_, updates).wait_and_throw();
  }
  Workload(const Workload&) = delete;
  ~Workload() {
    for (void* memory : std::initializer_list<void*>{keys_, operands_, olds_, cells_})
      sycl::free(memory, queue_);
  }

  template <class Update>
  double run(Update update) {
    std::vector<T> found(expected_.size());
    queue_.fill(cells_, R::initial(), found.size());
    const auto kernel = [update, keys = keys_, operands = operands_, olds = olds_,
                         cells = cells_](sycl::id<1> i) { olds[i] = update(cells[keys[i]], operands[i]); };
    const sycl::event done = queue_.parallel_for(updates, kernel);
    queue_.copy(cells_, found.data(), found.size()).wait_and_throw();
    if (found != expected_) throw WrongResult("the cells differ from the serial result");
    namespace time = sycl::info::event_profiling;
    return double(done.get_profiling_info<time::command_end>() -
                  done.get_profiling_info<time::command_start>()) /
           1e3;
  }

 private:
  sycl::queue& queue_;
  std::vector<T> expected_;
  u32* keys_ = sycl::malloc_device<u32>(updates, queue_);
  T* operands_ = sycl::malloc_device<T>(updates, queue_);
  T* olds_ = sycl::malloc_device<T>(updates, queue_);
  T* cells_ = sycl::malloc_device<T>(expected_.size(), queue_);
};

template <class R, class Ours, class Theirs>
void compare(sycl::queue& queue, const std::string& title, Ours ours, Theirs theirs) {
  for (const u32 addresses : {1U, 1U << 16}) {
    const std::string name = title + (addresses == 1 ? ", one address" : ", 64K random");
    if (!selected(name)) continue;
    Workload<R> workload(queue, addresses);
    measure(name, updates,
            {{"atomsmith", [&] { return workload.run(ours); }},
             {"sycl::atomic_ref", [&] { return workload.run(theirs); }, within_percent(3)}},
            rounds);
  }
}

}  // namespace

#define COMPARE(RULE, TYPE, FUNCTION)                                                                   \
  compare<RULE<TYPE>>(                                                                                  \
      queue, #TYPE " " #FUNCTION,                                                                       \
      [](TYPE& cell, TYPE x) { return as::FUNCTION(&cell, x, as::order::relaxed, as::scope::device); }, \
      [](TYPE& cell, TYPE x) { return Reference<TYPE>(cell).FUNCTION(x); })

void run_suite() {
  using f32 = float;
  using f64 = double;
  sycl::queue queue({sycl::property::queue::in_order{}, sycl::property::queue::enable_profiling{}});
  COMPARE(Add, u32, fetch_add);
  COMPARE(Add, u64, fetch_add);
  COMPARE(Add, f32, fetch_add);
  COMPARE(Add, f64, fetch_add);
  COMPARE(And, u32, fetch_and);
  COMPARE(Or, u32, fetch_or);
  COMPARE(Xor, u64, fetch_xor);
  COMPARE(Min, u32, fetch_min);
  COMPARE(Max, i32, fetch_max);
  COMPARE(Max, i64, fetch_max);
}

}  // namespace bench
