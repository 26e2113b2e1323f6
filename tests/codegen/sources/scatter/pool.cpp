// The CPU's threads outlive a call. With LIBRARY this is a library, and otherwise a program that loads the
// one at PATH.
#include <atomsmith/scatter.hpp>

#include "../check.hpp"

namespace as = atomsmith;

namespace {

struct residues {
  size_t operator[](size_t position) const { return position % 4; }
};

void count_in_threads() {
  long counts[4] = {};
  CHECK(as::scatter_count(as::on_cpu{3}, counts, 4, residues{}, 1 << 18).wait() == as::scatter_error::none);
  for (const long count : counts) CHECK(count == 1 << 16);
}

}  // namespace

#ifdef LIBRARY
extern "C" void count() { count_in_threads(); }
#else
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <set>

std::set<std::string> threads() {
  std::set<std::string> found;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) found.insert(task.path());
  return found;
}

/// A thread that has been joined may be listed for a moment longer.
void await_threads(size_t count) {
  while (threads().size() != count) std::this_thread::yield();
}

int main() {
  alarm(120);
  void* const library = dlopen(PATH, RTLD_NOW);
  CHECK(library != nullptr);
  reinterpret_cast<void (*)()>(dlsym(library, "count"))();
  CHECK(dlclose(library) == 0);
  await_threads(1);

  count_in_threads();
  const std::set<std::string> kept = threads();
  count_in_threads();
  CHECK(kept.size() == 3 && threads() == kept);

  // Children are made while other threads are in the middle of their calls.
  std::atomic<bool> stops{false};
  const auto keep_counting = [&] {
    while (!stops) count_in_threads();
  };
  std::thread callers[] = {std::thread(keep_counting), std::thread(keep_counting)};
  for (int round = 0; round < 20; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      count_in_threads();
      std::exit(threads().size() == 3 ? 0 : 2);
    }
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
  }
  stops = true;
  for (std::thread& each : callers) each.join();
  await_threads(1);
}
#endif
