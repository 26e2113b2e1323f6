"""A kernel with one call has few enough registers for a block of 1,024 threads."""

import re

import pytest

from .front_ends import build
from .probes import PRELUDE, SPEC
from .selection import FULL
from .source_files import SOURCES, included
from .toolchains import INCLUDE, attempt

MOST_REGISTERS = 65536 // 1024
"""Of a thread, in a block of 1,024."""


def one_kernel_for_each_call():
    heaviest = [
        ("div", "i128"),
        ("mod", "i128"),
        ("div", "u128"),
        ("div", "c64"),
        ("add", "f16"),
        ("max", "f64"),
        ("add", "i32"),
    ]
    every = [(name, type_) for name, operation in SPEC.operations.items() for type_ in operation.rules]
    for name, type_ in every if FULL else heaviest:
        if type_ != "pointer":
            yield f"ONE(fetch_{name}_{type_}, {type_}_cell, *v = as::fetch_{name}(p, *v))"
            yield f"ONE(store_{name}_{type_}, {type_}_cell, as::store_{name}(p, *v, as::policy::contended))"
            yield f"ONE(reduce_{name}_{type_}, {type_}_cell, as::reduce_{name}(p, *v))"


@pytest.mark.parametrize("flags", [(), ("-G",), ("-rdc=true",)], ids=" ".join)
def test_a_kernel_with_one_call_launches_with_1024_threads(flags, tmp_path):
    calls = list(one_kernel_for_each_call())
    source = PRELUDE + included("registers/classes.cu") + "\n".join(calls)
    done = build("nvcc", tmp_path, source, "-cubin", "-Xptxas=-v", *flags)
    assert done.returncode == 0, done.stderr[:4000]
    said = done.stderr
    if "-rdc=true" in flags:
        linked = attempt(
            "nvlink", "-v", "-arch=sm_90", tmp_path / "source.o", "-o", tmp_path / "linked.cubin"
        )
        said = linked.stderr
    used = re.findall(r"(?:entry function|properties for) '(\w+)'.*?[Uu]sed (\d+) registers", said, re.DOTALL)
    classes = re.findall(r"^(?:ONE|KERNEL)", (SOURCES / "registers/classes.cu").read_text(), re.MULTILINE)
    assert len(used) == len(calls) + len(classes), said[:4000]
    assert {name: count for name, count in used if int(count) > MOST_REGISTERS} == {}


def test_a_locked_update_leaves_room_for_1024_threads(tmp_path):
    source = SOURCES / "registers/locked_updates.cu"
    flags = ["-std=c++17", f"-I{INCLUDE}", "-arch=sm_90", "-cubin", "--resource-usage"]
    done = attempt("nvcc", *flags, source, "-o", tmp_path / "kernels.cubin")
    registers = [int(number) for number in re.findall(r"Used (\d+) registers", done.stderr + done.stdout)]
    assert len(registers) == 3 and max(registers) <= MOST_REGISTERS, done.stderr
