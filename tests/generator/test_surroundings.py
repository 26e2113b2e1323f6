"""What lies around the generator does not stop it: stray files, or a narrow encoding."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from atomsmith.resources import TEMPLATES
from atomsmith.spec import template_files

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/extending/new_backend"
STRAYS = [
    ".DS_Store",
    "._half.hpp.j2",
    "half.hpp.j2~",
    "#half.hpp.j2#",
    "half.hpp.j2.orig",
    "Thumbs.db",
    ".git/a.j2",
]


def test_stray_files_among_the_templates_are_ignored(atomsmith, tmp_path, monkeypatch):
    monkeypatch.setattr(template_files, "TEMPLATES", shutil.copytree(TEMPLATES, tmp_path / "bundled"))
    shutil.copytree(EXAMPLE / "templates", tmp_path / "mine")
    command = ["generate", EXAMPLE / "spec.yaml", "--templates", "mine"]
    assert atomsmith(*command).exit_code == 0
    for folder in [path for root in ("bundled", "mine") for path in (tmp_path / root).glob("**/")]:
        for name in STRAYS:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(b"\x00\x01Bud1\xff{%")
        (folder / ".#half.hpp.j2").symlink_to("user@host.1234")
    assert atomsmith(*command, "--check").exit_code == 0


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
