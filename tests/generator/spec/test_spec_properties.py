"""Seeded property tests of loading."""

import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atomsmith.errors import InputError
from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import load_spec
from atomsmith.spec.files import read_chain
from atomsmith.spec.tree import Problems

BUNDLED = read_chain(BUNDLED_SPEC, Problems())[0].plain()
SAMPLE = """\
version: 1
extends: default
types: {q: &q {cpp: q, stored_as: i32, operations: [add]}}
operations:
  f:
    doc: >-
      Text.
    result: {q: "old ? 1 : 0", u8: old}
    examples: [{type: u8, old: 0xFF, operand: 1e0, new: 0}]
"""


def places(value, path=()):
    steps = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for step in steps:
        yield (*path, step)
        yield from places(value[step], (*path, step))


PLACES = list(places(BUNDLED))
WORDS = st.sampled_from(sorted({step for path in PLACES for step in path if isinstance(step, str)}))
VALUES = st.recursive(
    st.none() | st.integers(-1, 200) | WORDS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "my.yaml"


def assert_closed(spec):
    """Every name in the model leads to an entry of the model."""
    for type_ in spec.types.values():
        assert {type_.stored_as, type_.computed_as, type_.element} <= {None, *spec.types}
    for operation in spec.operations.values():
        assert {example.type for example in operation.examples} <= operation.rules.keys() <= spec.types.keys()
    for rewrite in spec.rewrites.values():
        assert {*rewrite.operations, *rewrite.using} <= spec.operations.keys()
        assert set(rewrite.types) <= spec.types.keys()
    for backend in spec.backends.values():
        for row in backend.instructions.values():
            cells = spec.types if row.operation in spec.primitives else spec.operations[row.operation].rules
            assert set(row.types) <= cells.keys()
            assert {target for where in row.where for target in where.since} <= backend.targets.keys()


def assert_loads_or_is_reported(path):
    try:
        assert_closed(load_spec(path))
    except InputError as error:
        for line in str(error).splitlines():
            assert re.match(r".+\.yaml:\d+:\d+: \S|stopped after", line)


@settings(max_examples=40)
@given(st.sampled_from(PLACES), VALUES, st.sampled_from(["replace", "delete", "rename"]), WORDS)
def test_any_edit_of_the_bundled_spec_loads_or_is_reported(path, place, value, edit, word):
    parent = document = copy.deepcopy(BUNDLED)
    for step in place[:-1]:
        parent = parent[step]
    if edit == "replace":
        parent[place[-1]] = value
    else:
        removed = parent.pop(place[-1])
        if edit == "rename" and isinstance(parent, dict):
            parent[word] = removed
    path.write_text(json.dumps(document, indent=1))
    assert_loads_or_is_reported(path)


@settings(max_examples=40)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 3), st.text("\n\t :-?,[]{}#&*!|>'\"%@\\<x0é", max_size=3))
def test_any_typing_slip_loads_or_is_reported(path, start, length, typed):
    path.write_bytes((SAMPLE[:start] + typed + SAMPLE[start + length :]).encode())
    assert_loads_or_is_reported(path)


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(list(BUNDLED["operations"])), max_size=4, unique=True),
    st.lists(st.sampled_from(list(BUNDLED["types"])), max_size=4, unique=True),
)
def test_keep_gives_a_closed_part_of_the_whole(path, bundled, operations, types):
    types = [*types, "f64"]
    path.write_text(
        json.dumps({"version": 1, "extends": "default", "keep": {"operations": operations, "types": types}})
    )
    spec = load_spec(path)
    assert_closed(spec)
    assert set(types) <= spec.types.keys()
    assert set(operations) <= spec.operations.keys()
    for name, operation in spec.operations.items():
        whole = bundled.operations[name].rules
        assert operation.rules == {type_: whole[type_] for type_ in whole if type_ in spec.types}
