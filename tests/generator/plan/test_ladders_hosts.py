"""What the plan says of each host, and that the newer hosts give way to a user's own."""

import pytest

from atomsmith.plan import Plan
from atomsmith.spec import load_spec

OWN_RISCV = """
    backends:
      host:
        targets:
          riscv64: {when: defined(__riscv), follows: gnu}
        instructions:
          amomin_w: {operation: min, types: [i32], code: "(*address = operand)", where: {since: riscv64}}
"""


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("fetch_min i32 --target riscv64", "native, amomin.w"),
        ("fetch_max u64 --target riscv64", "native, amomaxu.d"),
        ("fetch_or u8 --target riscv64", "rewrite, amoor.w"),
        ("fetch_add u8 --target riscv64", "loop on the aligned word"),
        ("fetch_add u128 --target riscv64", "unavailable"),
        ("fetch_add u64 --target riscv32", "libatomic"),
        ("store_add c64 --target gnu32", "store_add: locked"),
        ("fetch_add u32 --target i686", "native"),
        ("store u64 --target gnu32_cas64", "cas_loop"),
        ("fetch_add u32 --target ppc64le", "cas_loop"),
        ("load u128 --target ppc64le", "native"),
    ],
)
def test_explain(atomsmith, question, answer):
    assert answer in atomsmith("explain", *question.split()).stdout


def test_the_macro_for_lse2_has_the_specs_prefix(load):
    when = load("namespace: mine").backends["host"].targets["aarch64_lse2"].when
    assert "defined(MINE_HAVE_AARCH64_LSE2)" in when and "defined(HAVE_AARCH64_LSE2)" not in when
    assert "ATOMSMITH" not in when


def test_a_spec_of_version_1_may_have_its_own_riscv(generate, compile_cpp, write_spec):
    spec = write_spec(OWN_RISCV, version=1)
    row = Plan(load_spec(spec)).backends["host"].backend.instructions["amomin_w"]
    assert row.spelled_by == "code"
    generate(spec)
    text = "#include <atomsmith/atomic.hpp>\nlong use(long* p) { return atomsmith::fetch_max(p, 1); }\n"
    assert "amomax.d" in compile_cpp("riscv64-linux-gnu-g++ -S -o -", text)
