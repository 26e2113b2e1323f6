"""Structs in a spec: their layout, the operations that go by field, and what is said of a mistake."""

import re
from pathlib import Path

import pytest

from atomsmith.plan import Plan
from atomsmith.plan.conditions import Request
from atomsmith.spec import load_spec

EXAMPLE = Path(__file__).parents[3] / "examples/extending/structs"
GROUP = "types: {group: {kind: struct, cpp: Group, fields: {sum: f64, n: u8, low: 'i16[3]'}}}\n"
TALLY = "operations: {tally: {by_field: {group: {sum: add, n: add, low: min}}}}\n"


def struct(fields, more=""):
    return f"types: {{s: {{kind: struct, cpp: S, include: s.hpp, fields: {{{fields}}}{more}}}}}\n"


def test_fields_are_laid_out_as_in_c(load):
    group = load(GROUP).types["group"]
    assert [(field.offset, field.count) for field in group.fields] == [(0, 1), (8, 1), (10, 3)]
    assert group.bits == 128
    assert load(struct("a: 'f32[3]'", ", alignment: 16")).types["s"].bits == 128


@pytest.mark.parametrize(
    ("steps", "laws", "has_identity"),
    [
        ("a: min, b: or", {"associative", "commutative", "idempotent"}, True),
        ("a: min, b: later", {"commutative"}, False),
        ("a: sub, b: add", set(), True),
    ],
)
def test_laws_and_identity_follow_from_the_fields(load, steps, laws, has_identity):
    later = "later: {result: {u32: old ^ operand}, algebra: commutative}"
    spec = load(struct("a: f32, b: u32") + f"operations: {{f: {{by_field: {{s: {{{steps}}}}}}}, {later}}}")
    rule = spec.operations["f"].rules["s"]
    assert (rule.algebra, rule.identity is not None) == (laws, has_identity)


def test_a_bundled_operation_can_gain_a_struct(load):
    spec = load(struct("a: f32, b: u32") + "operations: {add: {by_field: {s: {a: add, b: add}}}}")
    assert spec.operations["add"].rules["s"].by_field == ("add", "add")
    assert spec.operations["add"].rules["u32"].result.source.bundled


def test_keep_pulls_in_what_the_fields_need(load):
    spec = load(GROUP + TALLY + "keep: {operations: [tally], types: [group]}")
    assert {"add", "min"} <= spec.operations.keys()
    assert {"f64", "i16"} <= spec.types.keys()
    assert "mul" not in spec.operations


def test_inherited_fields_may_be_repeated_but_not_changed(load, problems, write_spec):
    write_spec(struct("a: f32, b: u32"), name="base.yaml")
    assert load(struct("a: f32, b: u32"), extends="base.yaml").types["s"].bits == 64
    (problem,) = problems("types: {s: {fields: {c: u8}}}", extends="base.yaml")
    assert "the `fields` of the inherited type `s` cannot change" in problem


@pytest.mark.parametrize(
    ("operation", "type_name", "form", "target", "lowering"),
    [
        ("enclose", "box", "store", "sm_90", "rewrite"),
        ("enclose", "box", "fetch", "sm_90", "locked"),
        ("enclose", "box", "store", "x86_64", "cas_loop"),
        ("merge", "moments", "store", "gfx942", "locked"),
        ("load", "box", "fetch", "sm_90", "locked"),
    ],
)
def test_the_plan(operation, type_name, form, target, lowering):
    request = Request(target, form, "device", "global")
    rung = Plan(load_spec(EXAMPLE / "spec.yaml")).resolve(operation, type_name, request)
    assert rung.lowering == lowering


def test_explain_names_each_field(atomsmith):
    said = atomsmith("explain", "enclose", "box", "--target", "sm_90", "--spec", EXAMPLE / "spec.yaml").stdout
    assert "fetch_enclose: locked" in said
    assert "with no lock: low by min (rewrite), high by max (rewrite)." in said


def example(old):
    value = "{sum: 1, n: 1, low: [1, 2, 3]}"
    entry = f"{{type: group, old: {old}, operand: {value}, new: {value}}}"
    return GROUP + f"operations: {{f: {{result: {{group: old}}, examples: [{entry}]}}}}"


def by_field(steps, more=""):
    return GROUP + f"operations: {{f: {{by_field: {steps}{more}}}}}"


MISTAKES = [
    ("types: {s: {cpp: S, fields: {a: f32}}}", "has `fields`, and so needs `kind: struct`"),
    ("types: {s: {kind: struct, cpp: S}}", "the type `s` also needs `fields`"),
    (struct(""), "a struct has from 1 to 64 fields"),
    (struct("a: float"), "unknown type `float`"),
    (struct("a: 'f32[0]'"), "or an array like `f32[3]`, but found `f32[0]`"),
    (struct("a: f32[3]"), "put the value in quotes"),
    (struct("a: f32x4"), "`f32x4` is of kind `vector`; write `f32[4]`"),
    (struct("a: s"), "cycle of types built on each other: s -> s"),
    (struct("'a\"b': f32"), "cannot be the name of a C++ member"),
    (struct("a: 'f64[9000]'"), "72,000 bytes, which is over the limit"),
    (struct("a: f64", ", alignment: 4"), "no less than the fields' 8"),
    (struct("a: f64", ", stored_as: u64"), "`stored_as` does not apply to a type of kind `struct`"),
    (by_field("{u32: {a: add}}"), "`by_field` is for structs, and `u32` is of kind `unsigned`"),
    (by_field("{grop: {sum: add}}"), "unknown type `grop`; did you mean `group`?"),
    (by_field("{group: {sum: add, n: add}}"), "has none for `low`"),
    (by_field("{group: {sum: add, n: add, lowe: min}}"), "unknown field `lowe`; did you mean `low`?"),
    (by_field("{group: {sum: add, n: add, low: mim}}"), "unknown operation `mim`"),
    (by_field("{group: {sum: xor, n: add, low: min}}"), "`xor` does not exist for `f64`, the type of `sum`"),
    (
        by_field("{group: {sum: add, n: add, low: min}}", ", algebra: {group: [idempotent]}"),
        "its `algebra` follows from its fields' operations",
    ),
    (
        by_field("{group: {sum: add, n: add, low: min}}", ", algebra: [idempotent]"),
        "`f` has no formula, so its `algebra` follows from its fields' operations",
    ),
    ("operations: {f: {types: [f32], result: old, tolerance: 5}}", "a tolerance lies between 0 and 1"),
    (example("1"), "`group` is a struct, so this is a mapping with `sum`, `n` and `low`"),
    (example("{sum: 1, n: 1}"), "this also needs `low`"),
    (example("{sum: 1, n: 256, low: [1, 2, 3]}"), "`256` is out of range for `u8`"),
    (example("{sum: 1, n: 1, low: [1, 2]}"), "`low` is an array, so this is a list of 3 numbers"),
    (example("{sum: x, n: 1, low: [1, 2, 3]}"), "`x` is not a number"),
    (
        GROUP
        + TALLY
        + "backends: {cuda: {instructions: {r: {operation: tally, types: group, ptx: add.u32}}}}",
        "`group` is a struct, which reaches instructions only through `by_field`",
    ),
]


@pytest.mark.parametrize(("body", "message"), MISTAKES, ids=[message[:40] for _, message in MISTAKES])
def test_a_mistake_is_reported_once(problems, body, message):
    (problem,) = problems(body)
    assert message in problem


MISMATCHES = {
    "double a; float b[2]; char c;": None,
    "double a; std::array<float, 2> b; char c;": None,
    "double a; struct { float x, y; } b; char c;": None,
    "long long a; float b[2]; char c;": "does not match its `fields` in the spec: `a` is not f64",
    "double a; int b[2]; char c;": "does not match its `fields` in the spec: `b` is not f32[2]",
    "double a; float b[3]; char c;": "does not match its `fields` in the spec: `b` is not f32[2]",
    "float b[2]; double a; char c;": "does not match its `fields` in the spec: `a` is not at byte 0",
    "double a; float b[2]; char c; double d;": "does not match its `fields` in the spec: its size is not 24",
    "double a; float b[2]; char c, d;": "types.s.fields does not match the layout",
    "double a; float b[2]; char other;": "types.s.fields.c",
}


def test_a_layout_that_differs_is_a_compile_error(generate, compile_cpp, write_spec, tmp_path):
    fields = struct("a: f64, b: 'f32[2]', c: i8")
    generate(write_spec(fields + "keep: {operations: [add], types: [s]}"))
    text = "#include <atomsmith/detail/plan/layouts.hpp>\n"
    command = "g++ -fsigned-char -fsyntax-only"
    for members, message in MISMATCHES.items():
        (tmp_path / "s.hpp").write_text(f"#include <array>\nstruct S {{ {members} }};\n")
        said = compile_cpp(command, text, succeeds=message is None)
        assert (message or "") in said


def test_a_reduction_by_field_is_the_fields_instructions(generate, compile_cpp, tmp_path):
    generate(EXAMPLE / "spec.yaml")
    compile_cpp("nvcc -x cu -arch=sm_90 -ptx -o code", "enclose.cu", f"-I{EXAMPLE}")
    code = (tmp_path / "code").read_text()
    assert len(re.findall(r"atom\S*\.(?:min|max)\.s32", code)) == 6
    assert not re.search(r"\.exch|fence|membar|\.local", code)

    hip = "clang++-22 -x hip -nogpuinc -nogpulib --cuda-device-only --offload-arch=gfx942 -S -O2 -o code"
    compile_cpp(hip, "enclose.cu", f"-I{EXAMPLE}")
    code = (tmp_path / "code").read_text()
    assert len(re.findall(r"global_atomic_s(?:min|max)", code)) == 6
    assert not re.search(r"atomic_swap|buffer_wbl2|scratch_store", code)
