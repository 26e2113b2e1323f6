"""Finds the compilers, and says how each one builds for each target."""

import importlib
import os
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from atomsmith.resources import INCLUDE

FULL = os.environ.get("ATOMSMITH_FULL") == "1"
REQUIRE_ALL = os.environ.get("ATOMSMITH_REQUIRE_ALL") == "1"

# Programs that are not on PATH, by their place under ATOMSMITH_TOOLCHAINS.
IN_PREFIX = {
    "nvcc-12": "cuda12/bin/nvcc",
    "nvcc-13.4": "cuda13.4/nvidia/cu13/bin/nvcc",
    "ptxas-12": "cuda12/bin/ptxas",
    "nvdisasm": "base/bin/nvdisasm",
    "clang++-20": "clang20/bin/clang++",
    "clang++-21": "clang21/bin/clang++",
    "clang++-23": "clang23/bin/clang++",
    "icpx": "sycl/bin/icpx",
    "llvm-spirv": "sycl/bin/compiler/llvm-spirv",
    "qemu-aarch64": "qemu/bin/qemu-execve-aarch64",
    **{name: f"qemu-user/usr/bin/{name}" for name in ("qemu-arm", "qemu-ppc64le", "qemu-riscv64")},
}


def missing(what):
    if REQUIRE_ALL:
        pytest.fail(f"{what} is missing, and ATOMSMITH_REQUIRE_ALL is set")
    pytest.skip(f"{what} is missing")


def required_module(name):
    """Without it, a test ends as it does without a program."""
    return importlib.import_module(name) if REQUIRE_ALL else pytest.importorskip(name)


def in_toolchains(relative):
    """A file or folder under ATOMSMITH_TOOLCHAINS, or None."""
    root = os.environ.get("ATOMSMITH_TOOLCHAINS")
    return Path(root, relative) if root and Path(root, relative).exists() else None


def find(program):
    installed = in_toolchains(IN_PREFIX[program]) if program in IN_PREFIX else None
    return str(installed or shutil.which(program) or missing(program))


def cuda_home(nvcc="nvcc"):
    return Path(find(nvcc)).resolve().parents[1]


def attempt(program, *arguments, stdin=None):
    """Runs a program that may fail."""
    command = [find(str(program)), *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=1800, check=False)


def run(program, *arguments, stdin=None):
    """The output of a program that must succeed."""
    done = attempt(program, *arguments, stdin=stdin)
    if done.returncode != 0:
        pytest.fail(f"{' '.join(done.args)}\n{(done.stderr + done.stdout)[:6000]}", pytrace=False)
    return done.stdout


@dataclass(frozen=True)
class Build:
    """One compiler, set to print the assembly for one target of the spec."""

    target: str
    compiler: str
    flags: tuple[str, ...]
    isa: str
    thorough: bool = True
    """False for a target's second compiler, which at quick depth checks instructions but not every cell."""

    @property
    def name(self):
        return f"{self.target}-{self.compiler.rpartition('-linux-gnu-')[2].replace('+', 'x')}"

    @property
    def toolkit(self):
        """The compiler's version, as the spec's `toolkit_from` counts it."""
        if self.isa == "ptx":
            major, minor = (
                run(self.cuda_tool("nvcc"), "--version").split("release ")[1].split(",")[0].split(".")
            )
            return 1000 * int(major) + 10 * int(minor)
        return int(self.compiler.split("-")[-1]) if self.isa == "amdgpu" else None

    def cuda_tool(self, name):
        return f"{name}-12" if self.compiler == "nvcc-12" else name

    def arguments(self, source, output):
        toolkit = [f"--cuda-path={cuda_home()}"] if "cuda" in self.flags else []
        return ["-std=c++17", f"-I{INCLUDE}", *toolkit, *self.flags, source, "-o", output]

    def assembly(self, folder, text, *extra):
        source, output = folder / "probes.cu", folder / f"probes.{'ptx' if self.isa == 'ptx' else 's'}"
        source.write_text(text)
        run(self.compiler, *extra, *self.arguments(source, output))
        return output


def cuda(target, compiler="nvcc"):
    # Relocatable code keeps device functions that nothing calls.
    flags = (f"-arch={target}", "-ptx", "-rdc=true", "-Wno-deprecated-gpu-targets")
    return Build(target, compiler, flags, "ptx")


def whole_program(target, compiler="nvcc"):
    """The default kind of build, in which a function is kept only if it is `used`."""
    return Build(target, compiler, (f"-arch={target}", "-ptx"), "ptx")


def clang_cuda(target, compiler="clang++-22"):
    flags = ("-x", "cuda", "--cuda-device-only", "-S", "-O2", f"--offload-arch={target}")
    return Build(target, compiler, (*flags, "-Wno-unknown-cuda-version"), "ptx", thorough=False)


def hip(target, compiler="clang++-22", processor=None):
    flags = ("-x", "hip", "-nogpuinc", "-nogpulib", "--cuda-device-only", "-S", "-O2")
    flags += (f"--offload-arch={processor or target}",)
    return Build(target, compiler, flags, "amdgpu", thorough=compiler == "clang++-22")


class OffloadBuild(Build):
    """OpenMP's pass for a GPU. What follows the includes goes between `declare target` lines."""

    @property
    def name(self):
        return f"{self.target}-openmp"

    @property
    def toolkit(self):
        return 12040 if self.isa == "ptx" else super().toolkit

    def assembly(self, folder, text, *extra):
        start = text.index("\n", text.rindex("#include <"))
        on_device = "#if defined(__NVPTX__) || defined(__AMDGPU__)\n#pragma omp begin declare target"
        text = f"{text[:start]}\n{on_device}{text[start:]}\n#pragma omp end declare target\n#endif\n"
        toolkit = [f"--cuda-path={cuda_home()}"] if self.isa == "ptx" else []
        output = super().assembly(folder, text, *toolkit, *extra)
        if self.isa == "amdgpu":
            # So far that is LLVM's IR: for AMD, machine code is made by the link.
            module = output.rename(output.with_suffix(".ll"))
            machine = ("--target=amdgcn-amd-amdhsa", f"-mcpu={self.target}", "-nogpulib")
            run(self.compiler, *machine, "-O2", "-S", module, "-o", output)
        return output


def openmp(target):
    flags = ("-x", "c++", "-fopenmp", f"--offload-arch={target}", "--offload-device-only", "-nogpulib")
    flags += ("-S", "-O2", "-Wno-unknown-cuda-version")
    isa = "ptx" if target.startswith("sm_") else "amdgpu"
    return OffloadBuild(target, "clang++-19", flags, isa, thorough=False)


# Outline atomics would hide the instructions behind a call that picks them at run time.
HOST_FLAGS = {
    "x86_64": ("-march=x86-64",),
    "x86_64_avx": ("-mavx",),
    "aarch64": ("-march=armv8-a", "-mno-outline-atomics"),
    "aarch64_lse": ("-march=armv8.1-a",),
    "aarch64_lse2": ("-march=armv8.4-a", "-DATOMSMITH_HAVE_AARCH64_LSE2"),
    "riscv64": ("-march=rv64gc", "-fno-pie"),
    "ppc64le": ("-mcpu=power8",),
}
# By the start of a target's name, its instruction set and its triple.
HOSTS = {
    "x86": ("x86", "x86_64-linux-gnu"),
    "aarch64": ("aarch64", "aarch64-linux-gnu"),
    "riscv64": ("riscv", "riscv64-linux-gnu"),
    "ppc64le": ("power", "powerpc64le-linux-gnu"),
}
WITHOUT_LIBC = ("-ffreestanding", f"-I{Path(__file__).parent / 'stand_ins/libc'}")


def host(target, family="gcc"):
    isa, triple = HOSTS[target.partition("_")[0]]
    flags = ("-x", "c++", "-S", "-O2", "-fno-stack-protector", *HOST_FLAGS[target])
    if family == "clang":
        flags += WITHOUT_LIBC if isa == "power" else ()
        return Build(target, "clang++-22", (*flags, f"--target={triple}"), isa, thorough=False)
    # GCC would turn a function into a jump to an identical one, or split off its unlikely half.
    flags += ("-fno-ipa-icf", "-fno-reorder-blocks-and-partition")
    return Build(target, "g++" if isa == "x86" else f"{triple}-g++", flags, isa)


AMD_TARGETS = ("gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201")

CUDA_BUILDS = [
    cuda("sm_70", "nvcc-12"),
    *map(cuda, ("sm_80", "sm_90", "sm_100", "sm_120")),
    # nvcc splices orders and scopes into an instruction's text; clang and NVRTC branch over them.
    clang_cuda("sm_90"),
]
HIP_BUILDS = [
    *map(hip, AMD_TARGETS),
    *(hip(target, "clang++-19") for target in AMD_TARGETS if target != "gfx950"),
    replace(hip("gfx908"), thorough=False),
    hip("amdgcn", "clang++-19", processor="gfx906"),
]
# GCC for POWER comes with `.ci/install --full`.
HOST_BUILDS = [
    host(target, family)
    for target in HOST_FLAGS
    for family in ("gcc", "clang")
    if FULL or (target, family) != ("ppc64le", "gcc")
]
OPENMP_BUILDS = [openmp("sm_90"), openmp("gfx942")]
BUILDS = CUDA_BUILDS + HIP_BUILDS + HOST_BUILDS + OPENMP_BUILDS


def assemble(build, ptx):
    """Has ptxas judge the PTX, and returns the cubin."""
    cubin = ptx.with_suffix(".cubin")
    run(build.cuda_tool("ptxas"), "--compile-only", f"-arch={build.target}", ptx, "-o", cubin)
    return cubin


def disassemble(cubin):
    return run("nvdisasm", "--print-code", cubin)
