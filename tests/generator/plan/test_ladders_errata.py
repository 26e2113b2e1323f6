"""Errata and the steps of rewrites reach the plan, `explain`, the support matrix and the headers alike."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from atomsmith.plan import Plan
from atomsmith.plan.conditions import Request
from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import load_spec

FIRST_RELEASE = Path(__file__).parents[1] / "fixtures/first_release.yaml"
LOOPS_WITH_20 = """
    backends:
      hip:
        errata:
          slow:
            doc: A reason.
            instructions: [add]
            effect: loops
            unless: [{widest_scope: device}, {toolkit_before: 20}, {toolkit_from: 21}]
"""


@pytest.mark.parametrize("path", [BUNDLED_SPEC, FIRST_RELEASE], ids=["today", "first release"])
def test_wide_bitwise_operations_and_extremes_miss_the_cluster_on_every_cuda_target(path):
    plan = Plan(load_spec(path))
    for target in plan.spec.backends["cuda"].targets:
        missing = {
            (operation, type_name)
            for operation, type_name in plan.cells()
            if type_name in ("i32", "u32", "i64", "u64")
            and not plan.resolve(operation, type_name, Request(target, space="shared")).reaches_cluster
        }
        assert missing == {(o, t) for o in ("and", "or", "xor", "min", "max") for t in ("i64", "u64")}


def test_an_erratum_covers_a_users_row_with_the_same_instruction(load):
    spec = load("""
        operations: {raise_to: {result: {u64: "old < operand ? operand : old"}}}
        backends: {cuda: {instructions: {mine: {operation: raise_to, types: u64, ptx: max.u64}}}}
    """)
    assert not Plan(spec).resolve("raise_to", "u64", Request("sm_80", space="shared")).reaches_cluster


def test_a_spec_may_lack_the_rows_of_a_bundled_erratum(tmp_path):
    path = tmp_path / "my.yaml"
    path.write_text(
        "".join(line for line in FIRST_RELEASE.read_text().splitlines(True) if "xor.b64" not in line)
    )
    rows = load_spec(path).backends["cuda"].errata["lost_updates_in_cluster"].rows
    assert "or_64" in rows and "xor_64" not in rows


def test_the_bundled_errata_name_what_exists(bundled, load):
    """The loader lets a bundled one name what is missing, so each is loaded here as a user's."""
    for path in (BUNDLED_SPEC.parent / "spec/backends").glob("*.yaml"):
        for name, entry in YAML(typ="safe").load(path)["backends"].items():
            spec = load(f"backends: {{{name}: {{errata: {entry.get('errata', {})}}}}}")
            assert spec.backends[name].errata == bundled.backends[name].errata


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("or u64 --target sm_80", True),
        ("max f64 --target sm_90", False),  # It takes the library's loop in any shared memory.
        ("or u64 --target sm_90 --space shared", False),
        ("add u64 --target sm_90", False),
    ],
)
def test_explain_shows_an_erratum_where_it_applies(atomsmith, arguments, shown):
    said = atomsmith("explain", *arguments.split()).stdout
    assert said and ("another block's shared memory" in said) == shown


def test_an_erratum_makes_a_row_a_loop_everywhere_at_once(
    generate, compile_cpp, atomsmith, write_spec, tmp_path
):
    spec = write_spec(LOOPS_WITH_20)
    question = ["explain", "add", "i32", "--target", "gfx942", "--spec", spec, "--toolkit"]
    said = atomsmith(*question, 20).stdout
    assert "cas_loop, __scoped_atomic_fetch_add\n" in said
    assert "Erratum `slow`: the compiler turns the instruction into a retry loop. A reason." in said
    for options in ([19], [21], [20, "--scope", "device"]):
        said = atomsmith(*question, *options).stdout
        assert ": native" in said and "Erratum" not in said

    generate(write_spec(LOOPS_WITH_20 + "        toolkit: 20"))
    matrix = (tmp_path / "generated/docs/support-matrix.md").read_text()
    assert "or a toolkit before 20; or toolkit 21 or later | A reason. |" in matrix
    assert "| `lost_updates_in_cluster` | `atom.and.b64`, " in matrix
    compile_cpp("g++ -fsyntax-only", "erratum_in_queries.cpp")


def test_a_sign_split_needs_instructions_that_return_the_old_value(load):
    spec = load("""
        backends:
          host:
            instructions:
              low: {operation: min, types: [i32, u32], code: f(), where: {since: x86_64, forms: store}}
              high: {operation: max, types: [i32, u32], code: g(), where: {since: x86_64, forms: store}}
    """)
    plan, request = Plan(spec), Request("x86_64", form="store")
    assert plan.resolve("max", "i32", request).lowering == "native"
    assert plan.resolve("max", "f32", request).lowering == "cas_loop"
