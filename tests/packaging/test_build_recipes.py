"""The recipes in examples/own_spec follow edits of a spec, and of one that it extends, in one build."""

import os
import shutil
from pathlib import Path

import pytest

RECIPES = Path(__file__).parents[2] / "examples/own_spec"


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize("system", ["Meson", "Ninja", "Unix Makefiles"])
def test_the_header_follows_the_specs(system, atomsmith_command, cmake_prefix, run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{atomsmith_command.parent}{os.pathsep}{os.environ['PATH']}")
    project = Path(shutil.copytree(RECIPES, tmp_path / "my project"))
    if system == "Meson":
        run("meson", "setup", "build", cwd=project)
        build = ["ninja", "-C", project / "build"]
    else:
        run(
            "cmake",
            "-Werror=dev",
            "-G",
            system,
            "-B",
            "build",
            f"-DCMAKE_PREFIX_PATH={cmake_prefix}",
            cwd=project,
        )
        build = ["cmake", "--build", project / "build"]

    def answer():
        assert "1 written" in run(*build)
        return int(run(project / "build/own_spec"))

    assert answer() == 15 % 13
    assert "written" not in run(*build)

    replace(project / "modular.yaml", "13", "11")
    assert answer() == 15 % 11

    shutil.copy(project / "modular.yaml", project / "other.yaml")
    replace(project / "other.yaml", "11", "7")
    replace(project / "spec.yaml", "modular.yaml", "other.yaml")
    assert answer() == 15 % 7

    replace(project / "other.yaml", "u32", "u33")
    assert "other.yaml:6:" in run(*build, status=2)
