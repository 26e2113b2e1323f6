// The default number of threads. GROUPS names a folder that stands in for the control groups' files.
#include <sched.h>

#include <atomsmith/scatter.hpp>

#include "../check.hpp"

namespace as = atomsmith;

as::atomic<unsigned> threads;

struct counting_keys {
  int operator[](size_t) const {
    [[maybe_unused]] static thread_local const unsigned once = ++threads;
    return 0;
  }
};

/// How many threads a call starts, besides this one.
unsigned started() {
  counting_keys{}[0];
  threads = 0;
  long count = 0;
  as::scatter_count(as::on_cpu{}, &count, 1, counting_keys{}, 1 << 22);
  CHECK(count == 1 << 22);
  return threads;
}

int main() {
  using as::detail::scatter::quota_of;
  CHECK(quota_of("0::/job/step\n", GROUPS) == 3);
  CHECK(quota_of("0::/\n", GROUPS) == 0 && quota_of("0::/absent\n", GROUPS) == 0 &&
        quota_of("", GROUPS) == 0);
  CHECK(quota_of("5:cpuset:/job\n4:cpu,cpuacct:/box\n", GROUPS) == 2);

  setenv("OMP_NUM_THREADS", "1,4", 1);
  CHECK(started() == 0);
  unsetenv("OMP_NUM_THREADS");
  CHECK((started() != 0) == (as::detail::scatter::allowed_threads() > 1));

  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0 && started() == 0);
}
