"""A call pays for finding its kind of memory only if that is unknown, and suits the memory."""

import re

import pytest

from .assembly import assembly_of, sass_of
from .source_files import functions_in, included
from .spelled_out import (
    GPU_SETUPS,
    with_its_loop,
)
from .toolchains import cuda


@pytest.mark.parametrize("compiler", ["nvcc", "nvcc-12"])
@pytest.mark.parametrize("target", ["sm_80", "sm_90", "sm_100"])
def test_an_unknown_space_leaves_no_code_for_a_known_one(target, compiler, tmp_path):
    found = sass_of(cuda(target, compiler), tmp_path, included("address_spaces/unknown.cu"))

    def steps(name):
        pattern = r"QSPC\.E\.\w|\bATOM\w*|\bRED\w*|CALL"
        return [re.search(pattern, step)[0] for step in found[name].find(pattern)]

    assert steps("one_instruction") == ["QSPC.E.L", "ATOM"]
    assert steps("one_call") == ["CALL"]


@pytest.mark.parametrize("compiler", ["nvcc", "nvcc-12"])
def test_a_chosen_pointer_keeps_its_origin(compiler, tmp_path):
    """tests/scenarios/pointers.cpp runs every call on such pointers, and on mapped ones."""
    found = assembly_of(cuda("sm_90", compiler), tmp_path, included("address_spaces/chosen.cu"))
    assert found["chosen"].find(r"cvta\.shared") and not found["chosen"].find(r"selp\.b64 .*, 0,")


@pytest.mark.parametrize("compiler", ["nvcc", "nvcc-12"])
def test_a_mapped_pointer_keeps_its_origin(compiler, tmp_path):
    found = assembly_of(cuda("sm_90", compiler), tmp_path, included("address_spaces/mapped.cu"))
    assert found["mapped"].find("mapa")


@pytest.mark.parametrize("setup", ["gfx90a-19", "gfx90a-22", "gfx942"])
def test_amd_sends_over_pcie_only_what_it_carries(compiled, setup):
    _, found = compiled(setup)
    site, loop = with_its_loop(found, "system_or")
    assert site.find("atomic_cmpswap") and loop.repeats("atomic_cmpswap")
    assert not any(function.find("atomic_or") for function in (site, loop))


@pytest.mark.parametrize("setup", GPU_SETUPS)
@pytest.mark.parametrize("kernel", functions_in("spelled_out/kernels.hpp"))
def test_a_known_address_is_not_tested(compiled, setup, kernel):
    isa, found = compiled(setup)
    generic_access = (
        r"^(@\S+ )?(ATOM\.|LD\.|ST\.|flat_|(atom|red|ld|st)\.\w+\.(sys|gpu|cta)\.(?!global|shared))"
    )
    assert found[kernel].find(r"atom|red\.|ATOM|RED|ds_|STRONG|st\.relaxed|global_store")
    assert not found[kernel].find(isa.SPACE_TEST)
    assert not found[kernel].find(generic_access)
