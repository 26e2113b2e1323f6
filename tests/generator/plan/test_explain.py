"""`explain` and `matrix`. Expectations come from the vendors' manuals, not from the plan."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atomsmith.plan import FASTEST_FIRST, Plan
from atomsmith.plan.conditions import Request
from atomsmith.plan.explain import describe, explain_cell
from atomsmith.plan.matrix import grids
from atomsmith.plan.question import Question


@pytest.fixture(scope="module")
def plan(bundled):
    return Plan(bundled)


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ("add i32 --target sm_70", ["fetch_add: native, atom.add.u32", "store_add: native, red.add.u32"]),
        (
            "add f32 --target sm_90",
            ["fetch_add in global memory: native", "fetch_add in shared memory: cas_loop"],
        ),
        ("add f32 --target sm_90 --space global --keep-subnormals", ["needs no policy::keep_subnormals"]),
        ("add f32 --target gfx90a --space global", ["cas_loop", "needs space::device_memory"]),
        ("max f32 --target sm_90", ["rewrite, atom.max.s32 and atom.min.u32", "`integer_max`"]),
        ("store_max f32 --target sm_90", ["rewrite, atom.max.s32 and atom.min.u32", "is atom.cas.b32"]),
        ("store_min f64x2 --target sm_90 --space global", ["rewrite, atom.min.s64 and atom.max.u64"]),
        ("store_sub i32 --target sm_90", ["rewrite, red.add.u32"]),
        ("store_add c64 --target x86_64", ["cas_loop, __atomic_compare_exchange_n"]),
        ("exchange u32 --target gfx90a --space shared", ["__scoped_atomic_exchange_n [xchg]"]),
        ("fetch_add f16x2 --target sm_90 --space global", ["(red.add.noftz.f16x2) needs the store_* form"]),
        ("store_add bf16x8 --target sm_90 --space global", ["native, red.add.noftz.v4.bf16x2"]),
        ("store_max f16x4 --target sm_80 --space global", ["cas_loop", "f16x2) needs sm_90 or later"]),
        ("max f16 --target sm_90", ["cas_loop", "Through atomic_span", "as f16x2 (red.max.noftz.v2.f16)"]),
        ("max f32 --target gfx1201 --scope device", ["[max_num_f32]", "in shared memory: rewrite"]),
        ("add f32 --target gfx11-generic --space device_memory", ["native", "instructions of gfx1100"]),
        (
            "store_add bf16x8 --target sm_103 --space global",
            ["native", "sm_103 has the instructions of sm_100"],
        ),
        ("add f32 --target gfx908 --space device_memory", ["fetch_add: cas_loop", "store_add: native"]),
        ("exchange u128 --target sm_80", ["unavailable", "lock_table", "needs sm_90 or later"]),
        ("exchange u128 --target sm_90 --toolkit 12000", ["unavailable", "needs toolkit 12040 or later"]),
        ("mul u8 --target sm_90", ["cas_loop, atom.cas.b32", "on the aligned word", "nothing faster"]),
        ("bit_or u32 --target x86_64", ["fetch_or: cas_loop", "store_or: native"]),
        ("load f32 --target sm_80 --scope cluster", ["ld.b32", "handled as u32", "uses scope::device"]),
    ],
)
def test_explain(atomsmith, arguments, lines):
    result = atomsmith("explain", *arguments.split())
    assert result.exit_code == 0
    for line in lines:
        assert line in result.stdout


@pytest.mark.parametrize(
    "arguments", ["max f16 --target sm_80", "add f16 --target sm_90 --space shared", "add f32 --target sm_90"]
)
def test_explain_offers_a_span_only_where_it_gains(atomsmith, arguments):
    result = atomsmith("explain", *arguments.split())
    assert result.exit_code == 0
    assert "atomic_span" not in result.stdout


def test_the_matrix_of_an_alias_is_that_of_its_target(atomsmith):
    alias, target = (atomsmith("matrix", "--target", name) for name in ("sm_121", "sm_120"))
    assert (alias.exit_code, alias.stdout) == (0, target.stdout)


def test_a_target_of_your_own_comes_before_an_alias(atomsmith, write_spec):
    spec = write_spec("backends: {hip: {targets: {gfx1151: {when: defined(__gfx1151__), follows: amdgcn}}}}")
    question = "explain add f32 --target gfx1151 --space device_memory --json --spec"
    data = json.loads(atomsmith(*question.split(), spec).stdout)
    assert (data["target"], data["lowering"]) == ("gfx1151", "cas_loop")


def test_explain_as_json_for_a_users_spec(atomsmith, write_spec):
    spec = write_spec("operations: {f: {result: {u64: old}}}")
    data = json.loads(atomsmith("explain", "f", "u64", "--target", "sm_90", "--spec", spec, "--json").stdout)
    assert data["lowering"] == "cas_loop"
    assert [(case["functions"], case["instructions"]) for case in data["cases"]] == [
        (["fetch_f", "store_f"], ["atom.cas.b64"])
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("explain maxx f32 --target sm_90", "did you mean `max`?"),
        ("explain max f33 --target sm_90", "did you mean `f32`?"),
        ("explain max f32 --target sm90", "did you mean `sm_90`?"),
        ("explain max f32 --target sm_90 --order aquire", "did you mean `acquire`?"),
        ("explain or f32 --target sm_90", "does not exist for `f32`"),
        ("explain load f32 --target sm_90 --order release", "cannot have the order"),
        ("explain store_add f32 --target sm_90 --order acquire", "cannot have the order"),
        ("matrix --target gfx94", "did you mean `gfx942`?"),
        ("matrix --scope blok", "did you mean `block`?"),
    ],
)
def test_a_bad_question(atomsmith, arguments, words):
    result = atomsmith(*arguments.split())
    assert result.exit_code == 2
    assert words in result.stderr


def test_matrix(atomsmith):
    lines = atomsmith("matrix", "--target", "sm_80", "--space", "global").stdout.splitlines()
    header, add = lines[1], next(line for line in lines if line.startswith("add "))
    marks = {
        name: add[header.index(f" {name} ") + 1 :].split(" ")[0]
        for name in ("u8", "f64", "u128", "f16x2", "bool")
    }
    assert marks == {"u8": "c", "f64": "N", "u128": "-", "f16x2": "c/N", "bool": ""}


def test_matrix_as_json_covers_every_target(atomsmith, plan):
    targets = json.loads(atomsmith("matrix", "--json").stdout)["targets"]
    assert targets.keys() == plan.targets.keys()
    assert targets["x86_64"]["xor"]["u32"] == {"fetch": "cas_loop", "store": "native"}


def draw_call(data, plan):
    def pick(choices):
        return data.draw(st.sampled_from(list(choices)))

    question = Question(
        scope=pick(plan.spec.scopes),
        space=pick(plan.spec.spaces),
        form=pick(["fetch", "store"]),
        toolkit=pick([None, 19, 12000]),
        keep_subnormals=pick([False, True]),
    )
    return *pick(plan.cells()), pick(plan.targets), question


@settings(max_examples=60)
@given(st.data())
def test_explain_and_matrix_agree_and_give_a_reason(plan, data):
    operation, type_name, target, question = draw_call(data, plan)
    explanation = explain_cell(plan, operation, type_name, target, question)
    (grid,) = grids(plan, [target], question)
    assert grid.rows[operation][type_name] == (explanation.lowering,)
    assert explanation.lowering == max((case.lowering for case in explanation.cases), key=FASTEST_FIRST.index)
    for case in explanation.cases:
        assert bool(case.instructions) == (case.lowering != "unavailable")
        assert case.lowering == "native" or case.unlocks or "nothing faster" in case.how
    assert len(describe(explanation).splitlines()) <= 14


@settings(max_examples=300)
@given(st.data())
def test_a_stronger_promise_is_never_slower(plan, data):
    operation, type_name, target, question = draw_call(data, plan)

    def slowness(request):
        return FASTEST_FIRST.index(plan.resolve(operation, type_name, request).lowering)

    weakest = Request(target, toolkit=question.toolkit, keep_subnormals=True)
    assert slowness(question.request(target, question.form)) <= slowness(weakest)
