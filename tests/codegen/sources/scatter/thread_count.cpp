// The default number of threads. GROUPS names a folder that stands in for the control groups' files.
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomsmith/scatter.hpp>
#include <filesystem>

#include "../check.hpp"

namespace as = atomsmith;

struct zeros {
  int operator[](size_t) const { return 0; }
};

/// How many threads a call starts. It is made in a child, which has none from earlier calls.
long started() {
  const pid_t child = fork();
  if (child == 0) {
    long count = 0;
    as::scatter_count(as::on_cpu{}, &count, 1, zeros{}, 1 << 22);
    const auto threads = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
    _exit(count != 1 << 22 ? 255 : static_cast<int>(std::min(threads - 1, 100L)));
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) != 255);
  return WEXITSTATUS(status);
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
