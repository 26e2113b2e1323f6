"""The accesses to a volatile object stay volatile, and no others become so."""

import re

import pytest

from .toolchains import hip, host

HEAD = "#include <atomsmith/atomic.hpp>\nnamespace as = atomsmith;\n"

VOLATILE_CALLS = {
    "as::atomic_ref<volatile int>(*cell).load(relaxed);": "load atomic",
    "as::atomic_ref<volatile int>{*cell} = 1;": "store atomic",
    "as::store_add(cell, 1, relaxed);": "atomicrmw",
    "as::fetch_mul(cell, 3, relaxed);": "cmpxchg",
    "as::atomic_span<volatile int>(cell, 1)[0].exchange(1, relaxed);": "atomicrmw",
    "as::wait(cell, 1, relaxed);": "load atomic",
}


def accesses_in_ir(build, folder, parameter, statements):
    """The atomic accesses of each statement's function, as LLVM has them once it has optimised."""
    functions = "".join(
        f'extern "C" ATOMSMITH_HOST_DEVICE void use_{index}({parameter}) {{ {statement} }}\n'
        for index, statement in enumerate(statements)
    )
    source = f"{HEAD}#include <atomsmith/span.hpp>\nusing as::order::relaxed;\n{functions}"
    module = build.assembly(folder, source, "-emit-llvm", "-fgpu-rdc", "-w").read_text()
    bodies = re.findall(r"^define [^\n]*@use_\d+\(.*?^}", module, re.MULTILINE | re.DOTALL)
    return [re.findall(r"(?:load atomic|store atomic|atomicrmw|cmpxchg).*", body) for body in bodies]


@pytest.mark.parametrize("build", [host("x86_64_avx", "clang"), hip("gfx942")], ids=lambda build: build.name)
def test_the_accesses_to_a_volatile_object_are_volatile(build, tmp_path):
    found = accesses_in_ir(build, tmp_path, "volatile int* cell", VOLATILE_CALLS)
    for (statement, instruction), accesses in zip(VOLATILE_CALLS.items(), found, strict=True):
        assert any(f"{instruction} volatile" in access for access in accesses), (statement, accesses)
        on_cell = [access for access in accesses if "@" not in access and " i32" in access]
        assert "wait" in statement or all("volatile" in access for access in on_cell), (statement, accesses)


@pytest.mark.parametrize("build", [host("x86_64_avx", "clang"), hip("gfx942")], ids=lambda build: build.name)
def test_other_accesses_are_not(build, tmp_path):
    statements = ["as::store_add(cell, 1, relaxed);", "as::atomic_ref<int>(*cell).fetch_mul(3);"]
    for accesses in accesses_in_ir(build, tmp_path, "int* cell", statements):
        assert accesses and not any("volatile" in access for access in accesses)


def test_clang_keeps_the_accesses_to_a_local_object(tmp_path):
    statements = [
        "volatile int n = 0; as::atomic_ref<volatile int> r(n); r.store(1, relaxed); r.load(relaxed);",
        "volatile as::atomic<int> local{0}; local.store(1, relaxed); local.load(relaxed);",
        "volatile as::atomic_flag local; local.clear(relaxed); local.test(relaxed);",
    ]
    found = accesses_in_ir(host("x86_64", "clang"), tmp_path, "", statements)
    assert [len(accesses) for accesses in found] == [2, 2, 2]
