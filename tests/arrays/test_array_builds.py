"""Kernels are built once and kept, for the bundled spec and for a user's, also from a wheel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

from atomsmith.arrays import CompileError, _work, scatter_reduce
from atomsmith.arrays._headers import headers_of
from atomsmith.arrays._kernel import Form, Kernel

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
ODD_NAME = "it's a $HOME, #1 é"

SUM = """
import numpy
from atomsmith.arrays import scatter_reduce
out = numpy.zeros(2, "int32")
scatter_reduce(out, numpy.array([1, 0, 1]), numpy.array([1, 2, 4], "int32"))
print(out.tolist())
"""
SPEC = """
version: 1
extends: default
namespace: mine
types:
  cents: {cpp: "::my::cents", include: my.hpp, stored_as: i32, operations: [add]}
operations:
  add_mod:
    types: [u32]
    result: (old % MODULUS + operand % MODULUS) % MODULUS
    algebra: [associative, commutative]
"""


@pytest.fixture
def spec(tmp_path):
    pytest.importorskip("atomsmith.spec")
    folder = tmp_path / ODD_NAME
    folder.mkdir()
    (folder / "my.hpp").write_text("#pragma once\nnamespace my { struct cents { int count; }; }\n")
    (folder / "spec.yaml").write_text(SPEC.replace("MODULUS", "7"))
    return folder / "spec.yaml"


def start(script, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.Popen(
        [sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE, text=True
    )


def output_of(process):
    output, _ = process.communicate(timeout=300)
    assert process.returncode == 0
    return output.strip()


@pytest.fixture
def logged(tmp_path):
    """Variables for a cache and a quick compiler of the test's own, and a function that counts its runs."""
    folder = tmp_path / ODD_NAME
    folder.mkdir()
    header, compiler, log = tmp_path / "extra.hpp", folder / "logging-c++", folder / "log"
    header.touch()
    compiler.write_text('#!/bin/sh\necho built >>"${0%/*}/log"\nexec c++ -include "$EXTRA" "$@" -O0\n')
    compiler.chmod(0o755)
    variables = {
        "ATOMSMITH_CACHE": folder / "cache",
        "CXX": compiler.name,
        "EXTRA": header,
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
    }
    return variables, lambda: len(log.read_text().split())


def rewrite_keeping_the_date(path, content):
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_processes_share_one_build_until_its_content_changes(logged):
    variables, builds = logged
    together = [start(SUM, **variables) for _ in range(3)]
    assert [output_of(process) for process in together] == ["[2, 5]"] * 3
    variables["EXTRA"].touch()
    assert output_of(start(SUM, **variables)) == "[2, 5]"
    assert builds() == 1

    cache = variables["ATOMSMITH_CACHE"]
    compiler = cache.with_name(variables["CXX"])
    changes = [
        ([variables["EXTRA"]], b"// Changed.\n"),
        (cache.rglob("*.so"), b""),
        (cache.rglob("*.json"), b'{"lib'),
        ([compiler], compiler.read_bytes() + b"# A new release.\n"),
    ]
    for wanted, (paths, content) in enumerate(changes, 2):
        for path in paths:
            rewrite_keeping_the_date(path, content)
        assert output_of(start(SUM, **variables)) == "[2, 5]"
        assert builds() == wanted


def test_a_cache_that_is_full_needs_no_compiler_and_no_writing(logged, tmp_path):
    variables, builds = logged
    assert output_of(start(SUM, **variables)) == "[2, 5]"
    moved = shutil.copytree(variables["ATOMSMITH_CACHE"], tmp_path / "moved")
    assert output_of(start(SUM, ATOMSMITH_CACHE=moved, PATH=tmp_path)) == "[2, 5]"
    # Permissions would not stop root, but it cannot open a folder as its lock either.
    (lock,) = moved.rglob("lock")
    lock.unlink()
    lock.mkdir()
    assert (
        output_of(start(SUM, **variables | {"ATOMSMITH_CACHE": moved, "CXX": "logging-c++ -g"})) == "[2, 5]"
    )
    assert builds() == 1
    assert output_of(start(SUM, **variables | {"ATOMSMITH_CACHE": variables["EXTRA"] / "cache"})) == "[2, 5]"
    assert builds() == 2


def test_a_child_that_is_forked_during_a_build(logged):
    variables, _ = logged
    script = f"""
import os, signal, sys, threading, time
import atomsmith.arrays._libraries.numpy
build = threading.Thread(target=exec, args=({SUM!r}, {{}}))
build.start()
while not os.path.exists({str(variables["ATOMSMITH_CACHE"].with_name("log"))!r}):
    time.sleep(0.01)
if (child := os.fork()) == 0:
    signal.alarm(200)
    exec({SUM!r})
    sys.exit()
sys.exit(os.waitpid(child, 0)[1] != 0)
"""
    assert output_of(start(script, **variables)).count("[2, 5]") == 2


def test_kernels_that_are_built_ahead_serve_without_a_compiler(cache, tmp_path):
    command = [sys.executable, "-m", "atomsmith.arrays", "--dtype", "int32", "--jobs", "2"]
    assert subprocess.check_output(command, text=True).endswith(f"8 kernels are in {cache}\n")
    rows = 'scatter_reduce(numpy.zeros((2, 3), "i4"), numpy.array([1]), numpy.ones((1, 3), "i4"), "min")'
    assert output_of(start(SUM + rows, PATH=tmp_path)) == "[2, 5]"


def test_a_running_program_follows_all_files_of_its_spec(spec):
    def add_mod():
        out = numpy.zeros(1, "uint32")
        scatter_reduce(out, numpy.array([0, 0]), numpy.array([5, 6], "uint32"), "add_mod", spec=outer)
        return out[0]

    outer, header = spec.with_name("outer.yaml"), spec.with_name("my.hpp")
    outer.write_text("version: 1\nextends: spec.yaml\n")
    assert add_mod() == 4
    types = header.read_bytes()
    header.write_bytes(types + b"#define PRIME 5\n")
    spec.write_text(SPEC.replace("MODULUS", "PRIME"))
    assert add_mod() == 1
    rewrite_keeping_the_date(header, types + b"#define PRIME 3\n")
    assert add_mod() == 2


def test_an_operation_of_ones_own_follows_its_spec(spec, arrays):
    index, values = arrays.put(numpy.array([0, 0, 1])), arrays.put(numpy.array([5, 6, 9], "uint32"))
    for modulus, expected in [("7", [4, 2]), ("10", [1, 9])]:
        spec.write_text(SPEC.replace("MODULUS", modulus))
        out = arrays.put(numpy.zeros(2, "uint32"))
        scatter_reduce(out, index, values, "add_mod", spec=spec)
        assert arrays.get(out).tolist() == expected


def test_a_type_of_ones_own(spec):
    out, values = numpy.zeros(2, [("count", "i4")]), numpy.array([(5,), (-7,), (9,)], [("count", "i4")])
    scatter_reduce(out, numpy.array([0, 0, 1]), values, spec=str(spec), cell_type="cents")
    assert out["count"].tolist() == [-2, 9]


def test_mistakes_in_a_spec(spec):
    out, index, values = numpy.zeros(2, "uint32"), numpy.array([1]), numpy.ones(1, "uint32")
    spec.write_text(SPEC.replace("[u32]", "[uint32]"))
    with pytest.raises(ValueError, match=r"spec\.yaml:9:13: unknown type `uint32`"):
        scatter_reduce(out, index, values, "add_mod", spec=spec)
    spec.write_text(SPEC.replace("MODULUS", "::my::absent"))
    with pytest.raises(CompileError, match=r"(?s)operations\.add_mod\.result.*absent"):
        scatter_reduce(out, index, values, "add_mod", spec=spec)
    assert not out.any()


def test_a_missing_compiler(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-c++")
    with pytest.raises(CompileError, match=r"the compiler `no-such-c\+\+` was not found"):
        scatter_reduce(*numpy.zeros((3, 1), "uint16"), "or")


def test_a_kernel_builds_for_a_gpu_without_one(tool):
    tool("nvcc")
    work = _work.reduce(headers_of(None), "add", "bfloat16", 2, None, False)
    size, count = 1000, 100_000
    words = (0, 0, 0, size, count, 3, *[0] * 8, 3 * count, 4)
    # Sums of 16-bit floats are kept as floats.
    assert Kernel(work, Form("i32", 0, 1, True, False, "90")).scratch_bytes(words) >= 12 * size


def test_an_installed_wheel(tmp_path):
    pytest.importorskip("hatchling")
    site = tmp_path / ODD_NAME
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, ROOT], check=True)
    script = f"{SUM}import atomsmith; print(atomsmith.__file__)"
    assert output_of(start(script, PYTHONPATH=site)) == f"[2, 5]\n{site / 'atomsmith/__init__.py'}"


def test_the_generator_imports_nothing_for_arrays(tmp_path):
    pytest.importorskip("atomsmith.spec")
    script = f"""
import sys
from atomsmith.cli import main
main(["generate", "-o", {str(tmp_path)!r}], standalone_mode=False)
print(sys.modules.keys() & {{"atomsmith.arrays", "atomsmith.emit.render", "cupy", "numpy", "torch"}})
"""
    assert output_of(start(script)).endswith("{'atomsmith.emit.render'}")
