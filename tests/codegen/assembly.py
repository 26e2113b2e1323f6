"""Compiles a text with a build, and gives its functions by name."""

from .isa import aarch64, amdgpu, power, ptx, riscv, sass, x86
from .listing import functions
from .toolchains import assemble, disassemble

ISAS = {"ptx": ptx, "amdgpu": amdgpu, "x86": x86, "aarch64": aarch64, "riscv": riscv, "power": power}


def assembly_of(build, folder, text, *flags):
    return functions(build.assembly(folder, text, *flags).read_text(), ISAS[build.isa].SYNTAX)


def sass_of(build, folder, text):
    return functions(disassemble(assemble(build, build.assembly(folder, text))), sass.SYNTAX)
