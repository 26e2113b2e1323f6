"""A host-only function in a spec's C++ stops the build of device code, and never gives garbage."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from codegen.toolchains import FULL, cuda_home, missing

SPEC = """
    types:
      reads: {cpp: "::cell<0>", include: mine.hpp, stored_as: u32, computed_as: i32,
              decode: on_host(bits), encode: value}
      writes: {cpp: "::cell<1>", include: mine.hpp, stored_as: u32, computed_as: i32,
               decode: bits, encode: "::on_host(value)"}
    operations:
      plain: {types: u32, result: "old < 9 ? on_host(operand) : old"}
      constant: {types: u32, result: larger(old + operand)}
      shadowed: {types: u32, result: "sum(old, operand)"}
      blank: {types: u32, result: old | operand, algebra: [associative, commutative], identity: on_host(0)}
      twice: {types: u32, result: old + 2 * operand}
      fine: {types: [u32, f32], includes: INCLUDES, result: "product(on_both(old), LIMIT)"}
    rewrites:
      doubled: {algorithm: substitute, operations: twice, types: u32, using: add, operand: on_host(operand)}
"""
CALLS = {
    "result": "as::fetch_plain(p, 1U);",
    "constexpr": "as::fetch_constant(p, 1U);",
    "named as a helper": "as::fetch_shadowed(p, 1U);",
    "identity": "using C = as::block_combiner<as::op::blank, unsigned>;"
    "__attribute__((shared)) C::storage table; C c(table, p); c.update(0, 1); c.flush();",
    "decode": "as::fetch_add(reinterpret_cast<cell<0>*>(p), cell<0>{1});",
    "encode": "as::fetch_add(reinterpret_cast<cell<1>*>(p), cell<1>{1});",
    "operand": "as::fetch_twice(p, 1U);",
}


@pytest.fixture
def compile_kernel(generate, write_spec, tool, tmp_path, copy_cpp):
    def prepare(compiler):
        # NVRTC has no standard library.
        includes, limit = "limits", "std::numeric_limits<T>::max()"
        if compiler == "nvrtc":
            includes, limit = "mine.hpp", "highest<T>()"
        generate(write_spec(SPEC.replace("INCLUDES", includes).replace("LIMIT", limit)))
        copy_cpp("host_functions.hpp", "mine.hpp")

    def command(compiler):
        # CMake passes an installed package's headers as system headers, in which nvcc shows no warning.
        flags = ["-std=c++17", "-I.", "-isystem", "generated/include", "kernel.cu", "-o", "kernel.out"]
        if compiler == "clang":
            device = ["-x", "hip", "-nogpuinc", "-nogpulib", "--cuda-device-only", "--offload-arch=gfx942"]
            return [tool("clang++-22"), *device, "-S", *flags]
        if compiler == "nvrtc":
            library = next(cuda_home().glob("lib*/libnvrtc.so*"), None) or missing("NVRTC")
            driver = Path(__file__).parents[2] / "packaging/compile_at_run_time.py"
            options = ["-std=c++17", "-arch=sm_90", "-I.", "-Igenerated/include"]
            return [sys.executable, driver, "nvrtc", library, "kernel.cu", "kernel.out", *options]
        return [tool(compiler), "-arch=sm_90", "-ptx", *flags]

    def attempt(compiler, body):
        if not (tmp_path / "generated").exists():
            prepare(compiler)
        (tmp_path / "kernel.cu").write_text(
            "#include <atomsmith/block_combiner.hpp>\nnamespace as = atomsmith;\n"
            f"__attribute__((global)) void kernel(unsigned* p) {{ {body} }}\n"
        )
        done = subprocess.run(command(compiler), cwd=tmp_path, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr

    return attempt


@pytest.mark.parametrize("compiler", ["nvcc", "nvcc-12", "clang"])
def test_only_a_use_of_the_host_function_fails(compile_kernel, compiler):
    fine = "as::fetch_fine(p, 1U); as::fetch_fine(reinterpret_cast<float*>(p), 1.0F);"
    assert compile_kernel(compiler, fine) == (0, "")
    for name, call in CALLS.items():
        if compiler == "clang" and name == "constexpr":  # To clang, such a function is for both sides.
            continue
        if FULL or compiler == "nvcc" or name == "result":
            status, log = compile_kernel(compiler, call)
            assert status != 0 and "__host__ function" in log, (name, log)


def test_nvrtc_refuses_the_function_itself(compile_kernel, tmp_path):
    status, log = compile_kernel("nvrtc", CALLS["result"])
    assert status != 0 and "host function" in log, log
    header = tmp_path / "mine.hpp"
    header.write_text(re.sub("inline|constexpr", r"__device__ \g<0>", header.read_text()))
    assert compile_kernel("nvrtc", " ".join(CALLS.values()) + "as::fetch_fine(p, 1U);") == (0, "")
