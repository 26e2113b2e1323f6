"""What editors and file managers leave among the shipped files changes nothing."""

import shutil
from pathlib import Path

from atomsmith.arrays import _headers
from atomsmith.emit import kit
from atomsmith.resources import INCLUDE, KIT, TEMPLATES
from atomsmith.spec import template_files

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/extending/new_backend"
STRAYS = [
    ".DS_Store",
    "._half.hpp",
    "._half.hpp.j2",
    "half.hpp.j2~",
    "#half.hpp.j2#",
    "half.hpp.j2.orig",
    "runtime.hpp~",
    "Thumbs.db",
    ".git/a.j2",
]


def litter(root):
    for folder in list(root.glob("**/")):
        for name in STRAYS:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(b"\x00\x01Bud1\xff{%")
        (folder / ".#half.hpp.j2").symlink_to("user@host.1234")
    return root


def test_stray_files_among_the_templates_and_the_kit_are_ignored(atomsmith, tmp_path, monkeypatch):
    monkeypatch.setattr(template_files, "TEMPLATES", shutil.copytree(TEMPLATES, tmp_path / "bundled"))
    monkeypatch.setattr(kit, "KIT", shutil.copytree(KIT, tmp_path / "kit"))
    shutil.copytree(EXAMPLE / "templates", tmp_path / "mine")
    command = ["generate", EXAMPLE / "spec.yaml", "--templates", "mine"]
    assert atomsmith(*command).exit_code == 0
    for name in ("bundled", "kit", "mine"):
        litter(tmp_path / name)
    assert atomsmith(*command, "--check").exit_code == 0


def test_stray_files_among_the_headers_are_ignored(tmp_path, monkeypatch):
    clean = _headers.headers_of(None).files.keys()
    monkeypatch.setattr(_headers, "INCLUDE", litter(shutil.copytree(INCLUDE, tmp_path / "include")))
    assert _headers._bundled.__wrapped__().files.keys() == clean
