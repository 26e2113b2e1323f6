"""`long double` has arithmetic on the host, also in a file that has kernels, and a GPU refuses it."""

import pytest

from .front_ends import build
from .programs import assert_runs
from .test_misuse import errors
from .toolchains import INCLUDE, attempt, cuda_home, run

PROGRAM = """
#include <atomsmith/row.hpp>
#include <cmath>
#include <limits>
#include <thread>
namespace as = atomsmith;

#define CHECK(condition) if (!(condition)) return __LINE__
using limits = std::numeric_limits<long double>;

static_assert(as::is_supported_v<as::op::fmaximum, long double>);
static_assert(!as::is_supported_v<as::op::bit_or, long double>);
static_assert(as::lowering_v<as::op::add, long double, as::target::x86_64> == as::lowering::cas_loop);

int main() {
  // A double would lose these terms, and could not hold the products.
  as::atomic<long double> total{1};
  const auto work = [&] { for (int i = 0; i < 20000; ++i) total += limits::epsilon(); };
  std::thread other(work);
  work();
  other.join();
  CHECK(total.load() == 1 + 40000 * limits::epsilon());

  long double cell = 1e300L, expected = 0;
  CHECK(as::mul_fetch(&cell, 1e300L) == 1e300L * 1e300L && as::div_fetch(&cell, 2) == 1e300L * 1e300L / 2);
  CHECK(as::max_fetch(&cell, limits::max()) == limits::max() && as::sub_fetch(&cell, limits::max()) == 0);
  CHECK(std::signbit(as::min_fetch(&cell, -0.0L)) && !std::signbit(as::max_fetch(&cell, 0.0L)));
  CHECK(as::max_fetch(&cell, limits::min()) == limits::min() && as::min_fetch(&cell, NAN) == limits::min());
  CHECK(std::isnan(as::fminimum_fetch(&cell, NAN)) && as::fmaximum_num_fetch(&cell, -3) == -3);

  const as::atomic_ref<long double> reference(cell);
  CHECK(!reference.compare_exchange_strong(expected, 1) && reference.compare_exchange_strong(expected, 2));
  reference.reduce_max(5);
  reference.wait(2);
  const long double row[] = {0.5L};
  as::reduce_row<as::op::add>(&cell, row);
  CHECK(cell == 5.5L);
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_it_has_arithmetic_on_the_host(compiler, tmp_path):
    assert_runs(compiler, tmp_path, PROGRAM, "-O2", "-pthread")


def test_it_has_on_aarch64_where_it_fills_16_bytes(tmp_path):
    (tmp_path / "main.cpp").write_text(PROGRAM)
    flags = ["-std=c++17", "-O2", f"-I{INCLUDE}", "-static", "-pthread"]
    run("aarch64-linux-gnu-g++", *flags, tmp_path / "main.cpp", "-o", tmp_path / "main")
    assert attempt("qemu-aarch64", tmp_path / "main").returncode == 0


def test_the_host_code_of_a_cuda_file_has_it(tmp_path):
    done = build("nvcc", tmp_path, PROGRAM)
    assert (done.returncode, done.stderr[:3000]) == (0, "")
    run("nvcc", "-arch=sm_90", f"-L{cuda_home() / 'lib'}", tmp_path / "source.o", "-o", tmp_path / "main")
    run(tmp_path / "main")


def test_the_host_code_of_a_hip_file_has_it(tmp_path):
    done = build("hip", tmp_path, PROGRAM)
    assert (done.returncode, done.stderr[:3000]) == (0, "")


def test_a_kernel_is_told_why_not(tmp_path):
    source = """
        #include <atomsmith/atomic.hpp>
        __global__ void add(long double* p) { atomsmith::store_add(p, *p); }
    """
    done = build("nvcc", tmp_path, source, "--diag-suppress=20208")
    assert "a_GPU_has_no_long_double" in errors(done)[0]
