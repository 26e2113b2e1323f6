"""Files that were built for different targets can be linked together, and each keeps its own code."""

import re
from pathlib import Path

import pytest

from .front_ends import assert_builds
from .programs import assert_runs
from .source_files import SOURCES, included
from .toolchains import INCLUDE, run

CALLS = included("mixed_flags/calls.hpp")


@pytest.mark.parametrize(("front_end", "linker"), [("gcc", "g++"), ("clang", "clang++-22")])
def test_a_load_of_a_constant_does_not_become_another_files_write(front_end, linker, tmp_path):
    if " avx " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no AVX")
    head = ("-O0", "-DENTRY=")
    assert_builds(front_end, tmp_path, CALLS, *head, "-DNAME=plain", "-march=x86-64", stem="plain")
    assert_builds(
        front_end,
        tmp_path,
        included("mixed_flags/reads_a_constant.cpp"),
        *head,
        "-DNAME=fast",
        "-mavx",
        stem="fast",
    )
    run(linker, tmp_path / "plain.o", tmp_path / "fast.o", "-o", tmp_path / "program")
    run("timeout", 10, tmp_path / "program")


@pytest.mark.parametrize("front_end", ["gcc", "clang"])
def test_two_host_targets_share_no_function_that_runs_an_atomic(front_end, tmp_path):
    def weak_functions(flag):
        assert_builds(front_end, tmp_path, CALLS, "-O0", "-DENTRY=", "-DNAME=use", flag)
        return set(re.findall(r" W (\S*atomsmith\S*)", run("nm", tmp_path / "source.o")))

    shared = weak_functions("-march=x86-64") & weak_functions("-mavx")
    # Constant expressions, which no flag changes, are all that may be left.
    assert [
        name for name in shared if re.search("place|leaf|lock|retry|pair", name) and "array" not in name
    ] == []


def test_two_cuda_targets_share_no_function_that_runs_an_atomic(tmp_path):
    def weak_functions(architecture):
        flags = ("-G", "-rdc=true", "-ptx", "-DENTRY=__device__", "-DNAME=use", f"-arch={architecture}")
        source = tmp_path / "source.cu"
        source.write_text(CALLS)
        run("nvcc", "-std=c++17", f"-I{INCLUDE}", *flags, source, "-o", tmp_path / "source.ptx")
        text = (tmp_path / "source.ptx").read_text()
        return set(re.findall(r"^\.weak \.func\s+(?:\(.*?\) )?(\S*atomsmith\w*)", text, re.MULTILINE))

    older, newer = weak_functions("sm_90"), weak_functions("sm_100")
    assert older and [name for name in older & newer if re.search("place|leaf|lock|retry|cuda", name)] == []


@pytest.mark.parametrize(
    ("front_end", "level"), [("gcc", "-O2"), ("gcc", "-Os"), ("clang", "-O2"), ("nvcc", "-O2")]
)
def test_a_scatter_offers_the_linker_no_code_to_share(front_end, level, tmp_path):
    """One copy of a weak function would serve every file, whatever flags each was built with."""
    assert_builds(front_end, tmp_path, included("mixed_flags/scatters.cpp"), level)
    weak = re.findall(r" W (.*)", run("nm", "--demangle", tmp_path / "source.o"))
    # A process must have the first two only once. nvcc names an unnamed namespace after its file.
    harmless = r"thread_identity|records_of_process|anonymous namespace|^(\S+ )?std::"
    assert [name for name in weak if "atomsmith" in name and not re.search(harmless, name)] == []


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_a_notification_reaches_a_waiter_in_another_library(compiler, tmp_path):
    library, hiding = tmp_path / "library.so", ("-O2", "-fvisibility=hidden", "-fvisibility-inlines-hidden")
    source = SOURCES / "mixed_flags/library.cpp"
    run(
        compiler,
        "-std=c++17",
        f"-I{INCLUDE}",
        *hiding,
        "-DLIBRARY",
        "-shared",
        "-fPIC",
        source,
        "-o",
        library,
    )
    assert_runs(
        compiler, tmp_path, included("mixed_flags/library.cpp"), *hiding, "-Wl,--no-as-needed", library
    )
