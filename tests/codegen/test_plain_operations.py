"""A function object as an operation: what each compiler builds, and what it is told of a mistake."""

import pytest

from .front_ends import CHEAPEST, assert_builds, build, on_gpu
from .source_files import included

MISUSES = {
    "as::fetch_op<int>(cell, 1);": "or a function object that takes (old, operand)",
    "as::fetch_op<stateful>(cell, 1);": "an operation can have no state",
    "as::fetch_op<data_identity>(cell, 1);": "an operation's identity is a function that takes no arguments",
    "as::reduce_op<first>(state, {});": "no target has atomics of this size",
    "const wide row[1] = {}; as::reduce_row<first>(state, row);": "give reduce_row a lock_table_ref",
    "using C = as::block_combiner<first, wide>; C::storage table; C totals(table, state);": (
        "give the block_combiner {out, lock_table}"
    ),
    "as::block_combiner<lawless, int>::storage table;": "an operation that is associative and commutative",
}


@pytest.mark.parametrize("front_end", CHEAPEST)
def test_every_level_builds_without_a_warning(front_end, tmp_path):
    macros = ["-DENTRY=__attribute__((global))", "-DSHARED=__attribute__((shared))"]
    flags = macros if on_gpu(front_end) else ["-DENTRY=", "-DSHARED="]
    assert_builds(
        front_end, tmp_path, included("plain_operations/every_level.cpp"), *flags, *CHEAPEST[front_end]
    )


def test_each_misuse_is_named(tmp_path):
    functions = included("plain_operations/faulty.hpp") + "".join(
        f"void f{n}(int* cell, wide* state) {{ {body} }}\n" for n, body in enumerate(MISUSES)
    )
    said = build("gcc", tmp_path, functions, "-fsyntax-only", "-w").stderr
    assert [message for message in MISUSES.values() if message not in said] == []


@pytest.mark.parametrize(
    ("operator", "identity", "caller", "builds"),
    [
        ("__host__", "__host__", "__host__", True),
        ("__device__", "__device__", "__global__", True),
        ("__host__", "__device__", "__global__", False),
        ("__device__", "__host__", "__global__", False),
    ],
)
def test_nvcc_refuses_a_host_function_only_in_device_code(tmp_path, operator, identity, caller, builds):
    done = build(
        "nvcc",
        tmp_path,
        included("plain_operations/on_host.cu"),
        f"-DOPERATOR={operator}",
        f"-DIDENTITY={identity}",
        f"-DCALLER={caller}",
    )
    assert (done.returncode == 0) == builds, done.stderr
    assert builds or "was_given_a_host_function_in_device_code" in done.stderr
