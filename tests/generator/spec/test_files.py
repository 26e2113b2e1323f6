"""`include`, and copies of the bundled spec."""

import ntpath
import os
import shutil
from pathlib import Path

import pytest

from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import document, files, load_spec


@pytest.fixture
def part(tmp_path):
    def write(name, body):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"version: 2\n{body}\n")

    return write


def test_included_files_add_to_the_same_sections(part, load):
    part("more/a.yaml", "operations: {a: {result: {u8: old}}}")
    part("b.yaml", "operations: {b: {result: {u8: old}}, a: {doc: From another file.}}")
    spec = load("operations: {c: {result: {u8: old}}}\ninclude: [more/a.yaml, b.yaml]")
    assert list(spec.operations)[-3:] == ["a", "b", "c"]
    assert spec.operations["a"].doc == "From another file."


def test_an_included_file_is_held_to_the_rules_of_extends(part, problems):
    part("a.yaml", "operations: {add: {result: {u32: old}}}")
    (message,) = problems("include: a.yaml")
    assert message.startswith("a.yaml:2:34: ") and "would go on computing the old result" in message


@pytest.mark.parametrize(
    ("included", "body", "report"),
    [
        ("", "include: gone.yaml", "my.yaml:3:10: cannot read gone.yaml"),
        ("", "include: [{a: b}]", "my.yaml:3:11: `include` lists paths"),
        ("", "include: my.yaml", "my.yaml:3:10: a file cannot include itself"),
        ("", f"include: [{'a.yaml,' * (files.MAX_INCLUDES + 1)}]", "limit of 64 included files"),
        ("include: my.yaml", "include: a.yaml", "a.yaml:2:1: an included file cannot have `include`"),
        ("extends: default", "include: a.yaml", "a.yaml:2:1: an included file cannot have `extends`"),
        (
            "namespace: a",
            "include: a.yaml\nnamespace: b",
            "my.yaml:4:1: `namespace` is also given at a.yaml:2",
        ),
        ("#" * (document.MAX_BYTES // 2), "include: [a.yaml, a.yaml]", "limit of 512 KiB"),
    ],
    ids=range(8),
)
def test_a_bad_include(part, problems, included, body, report):
    part("a.yaml", included)
    (message,) = problems(body)
    assert report in message


def test_a_copy_of_the_bundled_spec_works_alone(tmp_path, bundled):
    assert repr(load_spec(Path(shutil.copy(BUNDLED_SPEC, tmp_path)))) == repr(bundled)


def test_a_file_beside_the_copy_replaces_the_bundled_one(tmp_path, part):
    part("spec/rewrites.yaml", "")
    assert not load_spec(Path(shutil.copy(BUNDLED_SPEC, tmp_path))).rewrites


def test_extends_on_another_drive(write_spec, monkeypatch):
    base = write_spec("namespace: far", name="base.yaml")
    monkeypatch.setattr(os.path, "relpath", lambda *_: ntpath.relpath("D:/base.yaml", "C:/"))
    namespace = load_spec(write_spec("", extends=base)).namespace
    monkeypatch.undo()
    assert namespace == "far"
