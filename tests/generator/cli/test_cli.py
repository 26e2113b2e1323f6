"""`atomsmith generate`, as a user runs it."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from atomsmith.resources import BUNDLED_SPEC

ROOT = Path(__file__).parents[3]


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_version(atomsmith):
    assert atomsmith("--version").stdout == f"atomsmith {(ROOT / 'VERSION').read_text()}"


def test_output_is_the_same_in_any_process_folder_and_locale(write_spec):
    outputs = []
    for seed, locale in (("1", "C"), ("2", "C.UTF-8")):
        spec = write_spec("operations: {f: {doc: Déjà vu., result: {integer: old}}}", name=f"{seed}/my.yaml")
        environment = {"PYTHONHASHSEED": seed, "LC_ALL": locale, "PYTHONPATH": str(ROOT / "generator")}
        command = [sys.executable, "-m", "atomsmith", "generate", spec]
        subprocess.run(command, cwd=spec.parent, env=os.environ | environment, check=True)
        outputs.append(snapshot(spec.parent / "generated"))
    assert Path("include/atomsmith/atomic.hpp") in outputs[0]
    assert outputs[0] == outputs[1]


def test_comments_in_a_spec_do_not_change_the_output(generate, atomsmith, write_spec):
    generate(write_spec("operations: {f: {result: {u8: old}}}"))
    spec = write_spec("# A note.\n\noperations:\n  f:\n    result:\n      u8: old\n")
    assert atomsmith("generate", spec, "--check").exit_code == 0


def test_check_names_what_is_stale_and_writes_nothing(generate, atomsmith, tmp_path):
    assert atomsmith("generate", "--check").exit_code == 1
    assert not (tmp_path / "generated").exists()
    generate()
    assert atomsmith("generate", "--check").exit_code == 0

    headers = tmp_path / "generated/include/atomsmith"
    (headers / "macros.hpp").unlink()
    with (headers / "atomic.hpp").open("a") as header:
        header.write("// edited\n")
    before = snapshot(tmp_path)
    result = atomsmith("generate", "--check", "--backends", "cuda,host")
    assert result.exit_code == 1
    for line in ("/atomic.hpp differs", "/macros.hpp is missing", "hip/plan.hpp is not wanted"):
        assert line in result.stderr
    assert snapshot(tmp_path) == before


def test_namespace_and_backends_replace_the_earlier_output(generate, tmp_path):
    generate()
    generate("--namespace", "mine", "--backends", "host")
    include = tmp_path / "generated/include"
    assert [path.name for path in include.iterdir()] == ["mine"]
    assert {"cuda", "hip", "host"} & {path.name for path in (include / "mine/detail/backends").iterdir()} == {
        "host"
    }


def test_two_namespaces_share_no_header_and_no_macro(generate, tmp_path):
    """GCC's `#pragma once` would skip the second of two equal files."""
    generate("-o", "one")
    generate("-o", "two", "--namespace", "two")
    one, two = (set(snapshot(tmp_path / name / "include").values()) for name in ("one", "two"))
    assert not one & two
    macros = re.findall(rb"(?m)^# *define (\w+)", b"".join(two))
    assert macros
    assert [name for name in macros if not name.startswith(b"TWO_")] == []


def test_a_makefile_that_starts_like_a_depfile_is_kept(atomsmith, tmp_path):
    text = "out/include/atomsmith/atomic.hpp: spec.yaml\n\tatomsmith generate\n"
    (tmp_path / "Makefile").write_text(text)
    assert atomsmith("generate", "-o", "out", "--depfile", "Makefile").exit_code == 2
    assert (tmp_path / "Makefile").read_text() == text


@pytest.mark.parametrize("namespace", ["atomic", "complex", "T"])
def test_the_namespace_may_be_a_name_inside_it(generate, tool, run, tmp_path, namespace):
    generate("-o", "out", "--namespace", namespace)
    headers = sorted((tmp_path / "out/include" / namespace).glob("*.hpp"))
    (tmp_path / "all.cpp").write_text("".join(f'#include "{header}"\n' for header in headers))
    assert headers
    run(tool("mpicxx"), "-std=c++17", "-fsyntax-only", "all.cpp")


def test_the_depfile_names_every_spec(generate, write_spec, tmp_path):
    base = write_spec("namespace: mine", name="base.yaml")
    top = write_spec("", extends="base.yaml")
    generate("my.yaml", "-o", "out", "--depfile", "out.d")
    target, *sources = (tmp_path / "out.d").read_text().split()
    assert target == "out/include/mine/atomic.hpp:"
    assert sorted(map(Path, sources)) == sorted([top, base, BUNDLED_SPEC, *(ROOT / "spec").rglob("*.yaml")])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone.yaml"], "gone.yaml: cannot read the spec"),
        (["."], "cannot read the spec"),
        (["my.yaml"], "my.yaml:3:1: unknown key `operatoins`"),
        (["--namespace", "../up"], "not usable as a C++ identifier"),
        (["--namespace", "int"], "keyword"),
        (["--backends", "cuda,hpi"], "did you mean `hip`?"),
        (["--backends", ""], "unknown back end"),
        (["-o", "my.yaml"], "my.yaml is not a folder"),
        (["-o", "my.yaml/below"], "my.yaml"),
        (["--depfile", "my.yaml"], "not overwriting"),
        (["--depfile", "generated/include/atomsmith/atomic.hpp"], "not overwriting"),
    ],
)
def test_bad_input_exits_with_2_and_changes_nothing(atomsmith, write_spec, tmp_path, arguments, words):
    write_spec("operatoins: {}")
    before = snapshot(tmp_path)
    result = atomsmith("generate", *arguments)
    assert result.exit_code == 2
    assert words in result.stderr
    assert snapshot(tmp_path) == before


STOP_WHILE_WRITING = """
import os, pathlib, sys
from atomsmith.cli import main

def write_half(path, data):
    with path.open("wb") as stream:
        stream.write(data[: len(data) // 2])
    os.kill(os.getpid(), int(sys.argv[1]))

pathlib.Path.write_bytes = write_half
main(["generate", "--namespace", "other"])
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_a_signal_leaves_the_earlier_output_whole(generate, tmp_path, monkeypatch, number):
    generate()
    before = snapshot(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "generator"))
    done = subprocess.run([sys.executable, "-c", STOP_WHILE_WRITING, str(number.value)], check=False)
    assert done.returncode in (128 + number, -number)
    assert before.items() <= snapshot(tmp_path).items()
    if number == signal.SIGKILL:  # It allows no cleaning up, so the next run does that.
        generate()
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "commands",
    [
        ["generate my.yaml -o 出力", "generate my.yaml -o 出力 --check"],
        ["explain f u32 --target sm_90 --spec my.yaml"],
    ],
    ids=["generate", "explain"],
)
def test_text_that_the_output_encoding_cannot_spell(write_spec, tmp_path, commands):
    write_spec("""
        operations: {f: {result: {u32: old + operand}}}
        rewrites: {r: {doc: 出力, algorithm: substitute, operations: [f], types: [u32], using: [add]}}
    """)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT / "generator")}
    for command in commands:
        arguments = [sys.executable, "-m", "atomsmith", *command.split()]
        assert rb"\u51fa\u529b" in subprocess.check_output(arguments, cwd=tmp_path, env=environment)
