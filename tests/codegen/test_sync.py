"""Waiting and sync.hpp: system calls, other processes, the sanitizer, libcu++'s code, and AMD's lockstep."""

import pytest

from .front_ends import assert_builds
from .isa import amdgpu
from .listing import functions
from .programs import assert_runs
from .toolchains import INCLUDE, attempt, hip, run

HEAD = """
#include <atomsmith/sync.hpp>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
namespace as = atomsmith;
using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

#define CHECK(...) ((__VA_ARGS__) ? void() : (std::puts(#__VA_ARGS__), std::exit(1)))
"""

# Here a sleep outlasts the test, so only a notification ends it.
NOTIFIED = """
#include <atomic>
namespace detail = as::detail;
std::atomic<bool> parked;

struct sound_sleeper : detail::backend {
  struct parking : detail::backend::parking {
    static void park(const void* word, unsigned seen, unsigned, bool across_processes) {
      parked = true;
      detail::backend::parking::park(word, seen, ~0U, across_processes);
    }
  };
};

template <class Wait, class End>
bool wakes(Wait wait, End end, steady::duration patience = 3s) {
  static std::atomic<bool> woken;
  parked = woken = false;
  std::thread waiter([=] { wait(), woken = true; });
  while (!parked) std::this_thread::sleep_for(1ms);
  std::this_thread::sleep_for(20ms);
  CHECK(!woken);
  end();
  for (const auto deadline = steady::now() + patience; !woken && steady::now() < deadline;) {
    std::this_thread::sleep_for(1ms);
  }
  const bool in_time = woken;
  in_time ? waiter.join() : waiter.detach();
  return in_time;
}

constexpr auto all = as::thread_scope_system;
unsigned flag, word, sleepers;
alignas(8) detail::bits64 phases;

int main() {
  const auto wait = [] {
    const auto bed = detail::shared_beds<detail::backend>::of(&flag);
    const detail::bed<sound_sleeper> same{bed.word, bed.sleepers, bed.across_processes};
    detail::poll<sound_sleeper, detail::awaited::value>({}, same, [] { return as::exchange(&flag, 0) != 0; });
  };
  CHECK(wakes(wait, [] { as::store(&flag, 1), as::notify_one(&flag); }));
  CHECK(wakes(wait, [] { as::store(&flag, 1), as::atomic_ref<unsigned>(flag).notify_all(); }));

  const detail::mutex_state<sound_sleeper, all> mutex{{{&word, &sleepers}}};
  CHECK(mutex.try_take() && wakes([=] { mutex.take(), mutex.leave(); }, [=] { mutex.leave(); }));
  const detail::semaphore_state<sound_sleeper, all, unsigned, false> semaphore{{{&word, &sleepers}}};
  CHECK(wakes([=] { semaphore.take(); }, [=] { semaphore.give(1); }));
  word = 2;
  const detail::latch_state<sound_sleeper, all> latch{{{&word, &sleepers}}};
  CHECK(wakes([=] { latch.wait(); }, [=] { latch.count_down(2); }));
  const detail::barrier_state<sound_sleeper, all, false> barrier{{{&phases, &sleepers}}};
  phases = barrier.start(1) + 1;
  CHECK(wakes([=] { barrier.wait(0); }, [=] { barrier.arrive(barrier.arrival, flag); }));
  CHECK(sleepers == 0);

  // The control.
  CHECK(!wakes(wait, [] { as::store(&flag, 1); }, 200ms));
  std::_Exit(0);
}
"""

PROCESSES = """
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct region {
  as::mutex<> mutex;
  as::barrier<> barrier;
  as::atomic<int> flag;
  long count;
};

int main() {
  const int access = PROT_READ | PROT_WRITE;
  void* const memory = mmap(nullptr, sizeof(region), access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  region& shared = *static_cast<region*>(memory);
  init(&shared.barrier, 2);
  const bool is_child = fork() == 0;
  alarm(50);
  for (int round = 1; round <= 20; ++round) {
    for (int i = 0; i < 5000; ++i) {
      const std::lock_guard<as::mutex<>> guard(shared.mutex);
      ++shared.count;
    }
    shared.barrier.arrive_and_wait();
    CHECK(shared.count == round * 10000);
    shared.barrier.arrive_and_wait();
  }
  // No notification comes, and the waiter is long asleep.
  if (is_child) return std::this_thread::sleep_for(100ms), shared.flag.store(1), 0;
  shared.flag.wait(0);
  int status = 1;
  CHECK(wait(&status) > 0 && status == 0);
}
"""

EDGES = """
#include <type_traits>
static_assert(sizeof(as::lock_table<>) == 1024 && std::is_trivial_v<as::lock_table<>>);
static_assert(std::is_trivially_default_constructible_v<as::mutex<as::thread_scope_block>>);
static_assert(std::is_void_v<decltype(as::atomic_flag{}.wait(true))>);

int main() {
  CHECK(as::time_limit(3us).nanoseconds == 3000 && as::time_limit(1.5s).nanoseconds == 1'500'000'000);
  CHECK(as::time_limit(-1s).nanoseconds == 0);
  CHECK(as::time_limit(std::chrono::hours::max()).nanoseconds == ~0ULL);

  as::binary_semaphore<> semaphore;
  const auto start = steady::now();
  CHECK(!semaphore.try_acquire_until(start + 30ms) && steady::now() >= start + 30ms);
  CHECK(!semaphore.try_acquire_until(start));
  semaphore.release();
  CHECK(semaphore.try_acquire_until(start));

  as::mutex<> mutex;
  try {
    mutex.run([] { throw 1; });
    CHECK(false);
  } catch (int) {
  }
  CHECK(std::unique_lock<as::mutex<>>(mutex, std::try_to_lock).owns_lock());

  as::barrier<> largest(as::barrier<>::max());
  auto token = largest.arrive(as::barrier<>::max() - 1);
  CHECK(!largest.try_wait_parity_for(false, 0s));
  largest.arrive_and_drop();
  largest.wait(std::move(token));

  as::barrier<> emptied(1);
  emptied.arrive_and_drop();
  CHECK(emptied.try_wait_parity_for(false, 0s));
}
"""

# `WEAKLY` takes the lock's word in the same way as `mutex`, with no order.
RACE = """
as::mutex<> mutex;
unsigned word;
long count;

void work() {
  for (int i = 0; i < 1000; ++i) {
#ifdef WEAKLY
    while (as::exchange(&word, 1, as::order::relaxed) != 0) as::wait(&word, 1, as::order::relaxed);
    ++count;
    as::store(&word, 0, as::order::relaxed);
#else
    mutex.run([] { ++count; });
#endif
  }
}

int main() {
  std::thread other(work);
  work();
  other.join();
}
"""

PORTED = """
#include <atomsmith/sync.hpp>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/semaphore>

struct count_phases {
  int* phases;
  __host__ __device__ void operator()() const noexcept { ++*phases; }
};

#define WRITTEN_FOR(lib)                                                                          \\
  __global__ void for_##lib(lib::counting_semaphore<lib::thread_scope_device, 8>* seats,          \\
                            lib::latch<lib::thread_scope_device>* latch,                          \\
                            lib::barrier<lib::thread_scope_device, count_phases>* grid, int* n) { \\
    __shared__ lib::barrier<lib::thread_scope_block> block;                                       \\
    if (threadIdx.x == 0) init(&block, blockDim.x), init(grid, 1, count_phases{n});               \\
    __syncthreads();                                                                              \\
    lib::barrier<lib::thread_scope_block>::arrival_token token = block.arrive();                  \\
    block.wait(cuda::std::move(token));                                                           \\
    block.wait_parity(false);                                                                     \\
    *n = block.try_wait_for(block.arrive(), cuda::std::chrono::nanoseconds(5));                   \\
    grid->arrive_and_drop();                                                                      \\
    if (seats->try_acquire_for(cuda::std::chrono::microseconds(1))) seats->release(seats->max()); \\
    *n = seats->try_acquire_until(cuda::std::chrono::system_clock::now());                        \\
    lib::binary_semaphore<lib::thread_scope_thread> own(1);                                       \\
    own.acquire();                                                                                \\
    latch->count_down(2);                                                                         \\
    if (!latch->try_wait()) latch->arrive_and_wait();                                             \\
  }

// libcu++'s own barrier needs this to be `__shared__`.
#pragma nv_diag_suppress static_var_with_dynamic_init
WRITTEN_FOR(cuda)
#pragma nv_diag_default static_var_with_dynamic_init
WRITTEN_FOR(atomsmith)
"""

IN_LOCKSTEP = """
#include <atomsmith/sync.hpp>
#define KERNEL extern "C" __attribute__((global)) void
using mutex = atomsmith::mutex<atomsmith::thread_scope_device>;
struct wide { long words[3]; };

KERNEL by_run(mutex* lock, short* count) { lock->run([=] { ++*count; }); }
KERNEL by_atomic(atomsmith::atomic<wide>* object) { object->store({}, atomsmith::order::release); }
KERNEL by_lock(mutex* lock, short* count) { lock->lock(), ++*count, lock->unlock(); }
"""


def test_a_notification_ends_a_sleep(tmp_path):
    assert_runs("g++", tmp_path, HEAD + NOTIFIED, "-O1", "-pthread")


def test_processes_share_the_classes_and_see_stores(tmp_path):
    assert_runs("g++", tmp_path, HEAD + PROCESSES, "-O2", "-pthread")


def test_limits_exceptions_and_extreme_counts(tmp_path):
    assert_runs("clang++-22", tmp_path, HEAD + EDGES, "-O1", "-pthread")


@pytest.mark.parametrize("weakly", [False, True], ids=["mutex", "control"])
def test_the_sanitizer_tells_a_mutex_from_a_relaxed_lock(weakly, tmp_path):
    source, program = tmp_path / "race.cpp", tmp_path / "race"
    source.write_text(HEAD + RACE)
    flags = ["-std=c++17", f"-I{INCLUDE}", "-O1", "-fsanitize=thread", *["-DWEAKLY"] * weakly]
    run("clang++-22", *flags, source, "-o", program)
    done = attempt("timeout", 60, program)
    assert ("data race" in done.stderr, done.returncode != 0) == (weakly, weakly), done.stderr[:4000]


def test_code_for_libcudacxx_ports_by_its_namespace(tmp_path):
    assert_builds("nvcc", tmp_path, PORTED, "-cubin")


@pytest.mark.parametrize("compiler", ["clang++-19", "clang++-22"])
def test_on_amd_a_section_stays_inside_the_loop_that_locks(compiler, tmp_path):
    """After the loop it would run only once every lane has the lock, which is never."""
    found = functions(hip("gfx942", compiler).assembly(tmp_path, IN_LOCKSTEP).read_text(), amdgpu.SYNTAX)
    assert found["by_run"].repeats("store_short") and found["by_run"].repeats("store_dword ")
    assert found["by_atomic"].repeats("store_dword ")
    assert found["by_lock"].find("store_short") and not found["by_lock"].repeats("store_short")
