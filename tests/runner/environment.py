"""Finds or installs what the tests need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
TOOLCHAINS = Path(
    os.environ.get("ATOMSMITH_TOOLCHAINS")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "atomsmith" / "toolchains"
).absolute()
REQUIRE_ALL = os.environ.get("ATOMSMITH_REQUIRE_ALL") == "1"


def _prepend(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def _requirements(pyproject: bytes) -> bytes:
    """A change to the tools' settings, which end the file, needs no new installation."""
    return pyproject.partition(b"\n[tool.")[0]


def use_python_tools() -> None:
    """Puts the project's `dev` extra, which has Meson and pytest, on the path."""
    subprocess.run([ROOT / "regenerate", "--help"], check=True, stdout=subprocess.DEVNULL)
    _install(VENV, "dev")
    _prepend("PATH", VENV / "bin")


def pytest_with_pytorch(name: str) -> Path | None:
    """A pytest that runs on the Python of one of .ci/install's PyTorches, if that is here."""
    python = TOOLCHAINS / name / "bin/python"
    if not python.exists():
        return None
    venv = VENV / name
    if not (venv / "bin/pip").exists():
        subprocess.run([python, "-m", "venv", "--system-site-packages", venv], check=True)
    _install(venv, "test-pytorch")
    return venv / "bin/pytest"


def _install(venv: Path, extra: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamp = venv / f"installed-{extra}-pyproject.toml"
    if not stamp.exists() or _requirements(stamp.read_bytes()) != _requirements(wanted):
        print(f"run-tests: installing the test tools into {venv}")
        python = venv / "bin" / "python"
        pip: list[str | Path] = [python, "-m", "pip"]
        if not (venv / "bin" / "pip").exists():
            pip = [sys.executable, "-m", "pip", "--python", python]
        install = ["install", "--quiet", "--disable-pip-version-check", "--editable", f"{ROOT}[{extra}]"]
        subprocess.run([*pip, *install], check=True)
        stamp.write_bytes(wanted)


def use_huge_pages() -> None:
    """Compilers take about a tenth less time if glibc gives them their memory in large pieces."""
    os.environ.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864")


def _has_system_catch2() -> bool:
    return any(
        (Path(prefix) / "include/catch2/catch_session.hpp").exists()
        for prefix in ("/usr", "/usr/local", os.environ.get("CONDA_PREFIX", "/usr"))
    ) or bool(
        shutil.which("pkg-config")
        and subprocess.run(["pkg-config", "--atleast-version=3.4", "catch2"], check=False).returncode == 0
    )


def use_catch2() -> None:
    """Takes Catch2 3 from the toolchain folder or the system, or else installs it from conda-forge."""
    os.environ["ATOMSMITH_TOOLCHAINS"] = str(TOOLCHAINS)
    base = TOOLCHAINS / "base"
    if not (base / "include/catch2").exists():
        if _has_system_catch2():
            return
        conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
        if conda is None:
            sys.exit("run-tests: install Catch2 3.4 or newer, or micromamba or conda to fetch it with")
        print(f"run-tests: installing Catch2 into {base}")
        subprocess.run([conda, "create", "-y", "-q", "-p", base, "-c", "conda-forge", "catch2=3"], check=True)
    _prepend("PKG_CONFIG_PATH", base / "share/pkgconfig")
    _prepend("CMAKE_PREFIX_PATH", base)


def toolchain_options() -> list[str]:
    icpx = TOOLCHAINS / "sycl/bin/icpx"
    return _hip_options() + [f"-Dsycl_compiler={icpx}"] * icpx.exists()


def _hip_options() -> list[str]:
    """Meson's options for the HIP toolchain that .ci/install pieces together, unless ROCm is here."""
    rocm = TOOLCHAINS / "rocm"
    if shutil.which("hipcc") or not (rocm.exists() and shutil.which("clang++-19")):
        return []
    return [
        f"-Damd_compiler=clang++-19,--rocm-path=/usr,--rocm-device-lib-path={rocm}/lib/amdgcn/bitcode",
        f"-Damd_runtime={rocm}/lib",
    ]
