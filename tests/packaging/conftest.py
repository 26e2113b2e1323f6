"""Every test here works in a temporary folder, as a project that uses atomsmith would.

This folder has no __init__.py, which would hide the `packaging` that pytest imports.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from codegen import toolchains

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def missing():
    return toolchains.missing


@pytest.fixture(scope="session")
def run(tool):
    """Runs a program, checks its exit status, and returns what it wrote to both streams."""

    def checked(program, *arguments, status=0, cwd=None, **variables):
        done = subprocess.run(
            [tool(program), *arguments],
            cwd=cwd,
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=600,
            check=False,
        )
        if done.returncode != status:
            pytest.fail(f"{done.args} exited with {done.returncode}:\n{done.stdout[:8000]}", pytrace=False)
        return done.stdout

    return checked


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A copy of the tracked files, as a user would download them."""
    folder = tmp_path_factory.mktemp("release") / "atomsmith"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "build-*", "__pycache__"))
    return folder


@pytest.fixture(scope="session")
def cmake_prefix(release, run, tmp_path_factory):
    """An installed CMake package. It is moved after installing, and configured without a compiler."""
    folder = tmp_path_factory.mktemp("cmake")
    run("cmake", "-Werror=dev", "-S", release, "-B", folder / "build", CC="false", CXX="false")
    run("cmake", "--install", folder / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def atomsmith_command(tmp_path_factory):
    """The checkout's generator as a program named `atomsmith`, alone in its folder."""
    command = tmp_path_factory.mktemp("bin") / "atomsmith"
    command.write_text(
        f"#!/bin/sh\nPYTHONPATH='{ROOT / 'generator'}' exec '{sys.executable}' -m atomsmith \"$@\"\n"
    )
    command.chmod(0o755)
    return command


@pytest.fixture(scope="session")
def rocm(missing):
    """The folder that holds the HIP runtime and the device libraries."""
    installed = Path(os.environ.get("ATOMSMITH_TOOLCHAINS", "/opt"), "rocm")
    return installed if installed.is_dir() else missing("ROCm")
