"""scatter.hpp builds for each GPU compiler, fits its launch, and refuses what would give a wrong answer."""

import re

import pytest

from .front_ends import assert_builds, build
from .programs import assert_runs
from .source_files import included
from .toolchains import run

HOST_FUNCTION = "needs_a_host_function_to_read_or_convert_the_items_of_an_array"
PLAIN = "as::scatter_reduce<as::op::add>(as::on_gpu{}, some<float>(), 9, some<int>(), some<float>(), 9);"


def program(statement):
    return included("scatter/arguments.hpp") + f"void use() {{ {statement} }}\n"


@pytest.mark.parametrize("flags", [["-G"], ["-rdc=true", "-arch=sm_75"]], ids=["debug", "relocatable"])
def test_the_kernel_fits_a_block_of_1024(flags, tmp_path):
    done = build(
        "nvcc", tmp_path, program(PLAIN), "-cubin", "-Xptxas=-v", *flags, "-Wno-deprecated-gpu-targets"
    )
    assert done.returncode == 0, done.stderr[:3000]
    registers = [int(count) for count in re.findall(r"Used (\d+) registers", done.stderr)]
    assert registers and max(registers) <= 64


def test_a_view_of_the_host_is_refused_on_a_gpu_alone(tmp_path):
    call = "as::scatter_count(as::WHERE{}, some<int>(), 9, on_host{}, 9);"
    assert_builds("nvcc", tmp_path, program(call.replace("WHERE", "on_cpu")), "-cubin")
    refused = build("nvcc", tmp_path, program(call.replace("WHERE", "on_gpu")), "-cubin")
    assert refused.returncode != 0 and HOST_FUNCTION in refused.stderr


def test_a_conversion_on_the_host_is_refused_on_a_gpu(tmp_path):
    call = "as::scatter_reduce<as::op::add>(as::on_gpu{}, some<int>(), 9, some<int>(), some<number>(), 9);"
    refused = build("nvcc", tmp_path, program(call), "-cubin")
    assert refused.returncode != 0 and HOST_FUNCTION in refused.stderr


def test_an_iterator_serves_as_the_index(tmp_path):
    """This one gives a proxy, as Thrust's do."""
    call = "as::scatter_count(as::on_cpu{}, some<int>(), 2, numbers{}, 9);"
    for compiler in ("gcc", "clang"):
        assert_builds(compiler, tmp_path, program(call), "-fsyntax-only", "-Wsign-conversion")


def test_the_misuses_name_their_causes(tmp_path, count):
    def call(
        operation="add", where="as::on_cpu{}", cell="float", index="some<int>()", values=None, options=""
    ):
        arrays = f"some<{cell}>(), 9, {index}, {values or f'some<{cell}>()'}, 9"
        return f"as::scatter_reduce<as::op::{operation}>({where}, {arrays}{options});"

    misuses = {
        call(where="as::on_gpu{}"): "on_gpu needs a file that is compiled as CUDA, HIP or SYCL",
        call(where="4"): "the first argument says where to run",
        call("sub"): "a scatter needs an operation that is associative and commutative",
        call("mul", options=", as::policy::reproducible"): "policy::reproducible is for sums",
        call(index="some<float>()"): "an index must be an integer",
        call(values="owning{}"): "for a container, pass its data()",
        call(options=", as::order::relaxed"): "after the count come only row_width",
        call(options=", as::sharded"): "sharded needs on_ranks",
        call(options=", as::row_width{1}, as::row_width{2}"): "an option was given twice",
        "int* p = nullptr; as::scatter_arg<as::op::add>(as::on_cpu{}, p, p, 9, p, p, 9);": (
            "scatter_arg needs an operation that selects"
        ),
    }
    refused = build("gcc", tmp_path, program("\n".join(misuses)), "-fsyntax-only")
    assert [message for message in misuses.values() if message not in refused.stderr] == []
    assert_builds("gcc", tmp_path, program(call()), "-fsyntax-only")
    count("misuses refused with their message", len(misuses))


def test_the_default_number_of_threads_is_what_the_process_may_use(tmp_path):
    groups = {
        "cpu.max": "max 100000",
        "job/cpu.max": "250000 100000",
        "job/step/cpu.max": "800000 100000",
        "cpu,cpuacct/cpu.cfs_quota_us": "-1",
        "cpu,cpuacct/cpu.cfs_period_us": "100000",
        "cpu,cpuacct/box/cpu.cfs_quota_us": "100000",
        "cpu,cpuacct/box/cpu.cfs_period_us": "50000",
    }
    for name, text in groups.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert_runs(
        "g++", tmp_path, included("scatter/thread_count.cpp", GROUPS=f'"{tmp_path}"'), "-O1", "-pthread"
    )


def test_the_cpus_threads_are_kept_and_survive_fork_and_unloading(tmp_path):
    text, library = included("scatter/pool.cpp"), tmp_path / "library.so"
    assert_builds("gcc", tmp_path, text, "-DLIBRARY", "-fPIC", "-fno-gnu-unique", stem="library")
    run("g++", "-shared", "-pthread", tmp_path / "library.o", "-o", library)
    assert_runs("g++", tmp_path, text, f'-DPATH="{library}"', "-pthread")


def test_a_view_that_would_stall_on_a_gpu_is_refused(tmp_path):
    view = "as::scatter_view<as::op::add, _Float16> view(as::WHERE{}, nullptr, 0);"
    assert_builds("gcc", tmp_path, program(view.replace("WHERE", "on_cpu")), "-fsyntax-only", "-Wno-pedantic")
    refused = build(
        "gcc", tmp_path, program(view.replace("WHERE", "on_gpu")), "-fsyntax-only", "-Wno-pedantic"
    )
    assert "would stop growing" in refused.stderr
