"""A float is not flushed, fused or copied by bytes, and no instruction takes it that would lose it."""

import re

import pytest

from .source_files import included
from .spelled_out import (
    FUSING_HOSTS,
    GFX90A_SETUPS,
    GPU_SETUPS,
    NVIDIA_SETUPS,
    with_its_loop,
)
from .toolchains import clang_cuda, cuda


@pytest.mark.parametrize("setup", GFX90A_SETUPS)
def test_gfx90a_adds_floats_natively_only_in_device_memory(compiled, setup):
    _, found = compiled(setup)
    site, loop = with_its_loop(found, "default_add")
    assert site.find("atomic_cmpswap") and loop.repeats("atomic_cmpswap")
    assert not any(function.find("(global|flat)_atomic_add") for function in (site, loop))
    assert found["promised_add"].find("global_atomic_add_f32")
    assert not found["promised_add"].looping


@pytest.mark.parametrize("setup", NVIDIA_SETUPS)
def test_keeping_subnormals_avoids_the_instruction_that_flushes(compiled, setup):
    site, loop = with_its_loop(compiled(setup)[1], "kept_subnormal")
    assert site.find(r"atom\S*cas") and loop.repeats(r"atom\S*cas")
    assert not any(function.find(r"(atom|red)\.\S*add|\.ftz") for function in (site, loop))


@pytest.mark.parametrize("setup", [*GPU_SETUPS, *FUSING_HOSTS])
@pytest.mark.parametrize("function", ["fused_f32", "fused_f64", "fused_result"])
def test_a_callers_arithmetic_is_not_fused_with_the_operation(compiled, setup, function):
    _, found = compiled(setup)
    fused = r"^(@\S+ )?(fma\.|[FD]FMA|v_(pk_)?fma|v?fn?m(add|sub)|fml[as])"
    assert found["fused_control"].find(fused), "this compiler does not fuse, so the test would prove nothing"
    assert not found[function].find(fused)


@pytest.mark.parametrize(
    "build", [cuda("sm_120"), clang_cuda("sm_90"), clang_cuda("sm_90", "clang++-23")], ids=lambda b: b.name
)
def test_floats_are_not_copied_byte_by_byte(build, tmp_path):
    """Asked to store the low byte of a float result, ptxas converts the number to an integer."""
    output = build.assembly(tmp_path, included("floats/copies.cu")).read_text()
    assert "isspacep.local" in output
    assert not re.findall(r"\b(?:ld|st)\.\S*[bus]8\b.*", output)
