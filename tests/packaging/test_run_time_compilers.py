"""NVRTC and hipRTC build the headers into machine code, with no standard library. Neither needs a GPU."""

import re
import sys
from pathlib import Path

import pytest
from codegen.toolchains import cuda_home

import atomsmith

HERE = Path(__file__).parent
KERNEL = HERE / "kernels/run_time.cu"
STRUCTS = {"source": HERE / "kernels/structs.cu"}
FOR_STRUCTS = f"-I{HERE.parent / 'structs'}"


@pytest.fixture(scope="module")
def single_header(atomsmith_command, run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("single")
    run(atomsmith_command, "generate", "--single-header", "-o", folder)
    return folder / "include"


@pytest.fixture(params=["headers", "single-header"])
def include(request):
    if request.param == "headers":
        return [f"-I{atomsmith.get_include()}"]
    return [f"-I{request.getfixturevalue('single_header')}", "-DSINGLE_HEADER"]


@pytest.fixture
def machine_code(run, tmp_path):
    def compile_quietly(prefix, library, *options, source=KERNEL):
        output = tmp_path / "kernel.bin"
        driver = [sys.executable, HERE / "compile_at_run_time.py", prefix, library]
        assert run(*driver, source, output, "-std=c++17", *options) == ""
        code = output.read_bytes()
        assert code.startswith(b"\x7fELF")
        # The name of a symbol. A debug build also holds its PTX, in which a label has such a name.
        assert not re.search(rb"atomsmith_error\w*\0", code)
        return code

    return compile_quietly


@pytest.fixture
def nvrtc(missing):
    return next(cuda_home().glob("lib*/libnvrtc.so*"), None) or missing("NVRTC")


@pytest.mark.parametrize("options", [["-arch=sm_90"], ["-arch=sm_80", "-G"]], ids=["release", "debug"])
def test_nvrtc(options, include, nvrtc, machine_code):
    assert b"everything" in machine_code("nvrtc", nvrtc, *include, *options)


def test_nvrtc_with_the_half_types(nvrtc, machine_code):
    options = [f"-I{atomsmith.get_include()}", f"-I{cuda_home()}/include", "-DWITH_HALF", "-arch=sm_90"]
    assert b"halves" in machine_code("nvrtc", nvrtc, *options, "--device-int128")


def test_nvrtc_with_structs(nvrtc, machine_code):
    assert b"summarise" in machine_code("nvrtc", nvrtc, FOR_STRUCTS, "-arch=sm_80", **STRUCTS)


@pytest.fixture
def hiprtc(rocm, missing):
    return next(rocm.glob("lib/libhiprtc.so*"), None) or missing("hipRTC")


@pytest.mark.parametrize(
    "options", [["--offload-arch=gfx942"], ["--offload-arch=gfx1100", "-O0", "-g"]], ids=["release", "debug"]
)
def test_hiprtc(options, include, hiprtc, machine_code):
    assert b"everything" in machine_code("hiprtc", hiprtc, *include, "-nostdinc", *options)


@pytest.mark.parametrize("search", [["-nostdinc"], []], ids=["bare", "system-headers-in-reach"])
def test_hiprtc_with_its_own_half_type(search, hiprtc, machine_code):
    """hipRTC searches the system's folders by default, and its own types clash with what it finds there."""
    options = [f"-I{atomsmith.get_include()}", "-DWITH_HALF", "--offload-arch=gfx90a", *search]
    assert b"halves" in machine_code("hiprtc", hiprtc, *options)


def test_hiprtc_with_structs(hiprtc, machine_code):
    options = [FOR_STRUCTS, "--offload-arch=gfx942", "-nostdinc"]
    assert b"summarise" in machine_code("hiprtc", hiprtc, *options, **STRUCTS)
