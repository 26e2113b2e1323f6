"""A wheel, an sdist and a git URL each give a command that carries the templates, the kit and the spec.

Nothing is downloaded: the dependencies and the build back end are those of the running Python.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """`build` makes the wheel from the sdist."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True)
    return folder


@pytest.fixture(params=["wheel", "sdist", "git"])
def source(request, dist, tool, run, tmp_path):
    (archive,) = dist.glob("*.whl" if request.param == "wheel" else "*.tar.gz")
    if request.param != "git":
        return archive
    shutil.unpack_archive(archive, tmp_path / "unpacked")
    (repository,) = (tmp_path / "unpacked").iterdir()
    git = [tool("git"), "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-verify", "--no-gpg-sign", "-m", "Add everything")
    return f"git+{repository.as_uri()}"


def test_an_installed_command_generates_the_checked_in_output(source, run, tmp_path, monkeypatch):
    site = tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, source)
    monkeypatch.setenv("PYTHONPATH", os.fspath(site))

    run(site / "bin/atomsmith", "generate", "--check", "-o", ROOT / "generated")
    assert run(site / "bin/atomsmith", "--version") == f"atomsmith {(ROOT / 'VERSION').read_text()}"
    include = Path(run(sys.executable, "-c", "import atomsmith; print(atomsmith.get_include())").strip())
    assert include.is_relative_to(site)
    header = "atomsmith/atomic.hpp"
    assert (include / header).read_bytes() == (ROOT / "generated/include" / header).read_bytes()

    # Elsewhere the output also has a copy of the test kit, which must be the checkout's.
    run(site / "bin/atomsmith", "generate", "-o", "out")
    monkeypatch.setenv("PYTHONPATH", os.fspath(ROOT / "generator"))
    run(sys.executable, "-m", "atomsmith", "generate", "--check", "-o", "out")
    assert (tmp_path / "out/tests/meson.build").is_file()
