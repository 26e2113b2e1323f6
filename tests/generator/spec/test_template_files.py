"""What editors and file managers leave among the templates does not stop the generator."""

import shutil
from pathlib import Path

from atomsmith.resources import TEMPLATES
from atomsmith.spec import template_files

ROOT = Path(__file__).parents[3]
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
