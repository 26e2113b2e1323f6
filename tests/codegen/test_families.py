"""Each processor that the compilers know gets the target that `explain` names, and its instructions."""

import re

import pytest

from atomsmith.plan.question import target_named

from .assembly import assembly_of
from .front_ends import selected_target
from .probes import PLAN, Probe, translation_unit
from .selection import FULL
from .toolchains import attempt, hip, run

# Generic targets need this version of the code object.
CODE_OBJECT = "-mcode-object-version=6"

# The calls in which AMD's families differ.
PROBES = [
    Probe(operation, type_name, form, "relaxed", "device", space)
    for operation, type_name, form in [
        ("add", "f32", "fetch"),
        ("add", "f32", "store"),
        ("add", "f64", "store"),
        ("add", "f16x2", "store"),
        ("add", "bf16x2", "store"),
        ("max", "f32", "store"),
        ("or", "u32", "fetch"),
    ]
    for space in ("global", "device_memory", "shared")
]


@pytest.mark.parametrize("compiler", ["clang++-19", "clang++-22", "clang++-23"] if FULL else ["clang++-22"])
def test_every_amd_processor_has_its_target(compiler):
    listed = attempt(compiler, "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus")
    processors = re.findall(r"^\s+(gfx\S+)", listed.stdout + listed.stderr, re.MULTILINE)
    assert "gfx1101" in processors
    flags = ("-x", "hip", "-nogpuinc", "-nogpulib", "--cuda-device-only", CODE_OBJECT)
    found = {name: selected_target(compiler, *flags, f"--offload-arch={name}") for name in processors}
    assert found == {name: target_named(PLAN, name) for name in processors}


@pytest.mark.parametrize("nvcc", ["nvcc", "nvcc-12", "nvcc-13.4"])
def test_every_nvidia_processor_has_its_target(nvcc):
    numbers = {name: int(number) for name, number in re.findall(r"'(sm_(\d+)[af]?)'", run(nvcc, "--help"))}
    assert "sm_121" in numbers
    for name, number in numbers.items():
        if number >= 70:
            found = selected_target("g++", "-x", "c++", "-D__CUDACC__", f"-D__CUDA_ARCH__={10 * number}")
            assert found == target_named(PLAN, name), name


@pytest.mark.parametrize(
    "processor", ["gfx9-4-generic", "gfx10-3-generic", "gfx11-generic", "gfx1151", "gfx12-generic", "gfx1250"]
)
def test_a_member_has_the_instructions_of_its_family(processor, tmp_path):
    target = target_named(PLAN, processor)
    build = hip(target, processor=processor)
    toolkit = build.toolkit
    probes = [probe for probe in PROBES if probe.rung(target, toolkit).lowering == "native"]
    assert probes
    found = assembly_of(build, tmp_path, translation_unit(probes, target, toolkit), CODE_OBJECT)
    for probe in probes:
        function, emits = found[probe.name], probe.rung(target, toolkit).instruction.emits
        accesses = function.find("^(global_atomic|flat_atomic|ds_)")
        assert len(accesses) == 1 and emits in accesses[0].replace("_rtn", ""), str(function)
