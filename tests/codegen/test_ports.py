"""What keeps a port of a real kernel from being slower than the intrinsics that it replaces."""

import pytest

from .assembly import sass_of
from .isa import ptx
from .listing import functions
from .source_files import included
from .toolchains import run, whole_program


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return sass_of(whole_program("sm_90"), tmp_path_factory.mktemp("ports"), included("ports/kernels.cu"))


@pytest.mark.parametrize(
    ("kernel", "instruction"),
    [("add_halves", r"ATOMG\.E\.ADD\.F16x2"), ("add_floats", r"ATOMG\.E\.ADD\.F32x4")],
)
def test_an_intrinsic_on_a_packed_type_is_one_instruction(kernels, kernel, instruction):
    assert len(kernels[kernel].find("ATOM|RED")) == len(kernels[kernel].find(instruction)) == 1


def test_a_reduction_with_nothing_to_fold_needs_no_call(kernels):
    assert kernels["reduce"].find(r"REDG\.E\.ADD\.F32") and kernels["reduce"].find("CALL")


def test_adjacent_cells_of_a_function_are_added_together(kernels):
    assert kernels["pairs_apart"].find(r"REDG\.E\.ADD\.F32x2")


def test_a_table_adds_64_bits_with_no_loop(kernels):
    assert kernels["wide_histogram"].find(r"ATOMS\.ADD") and not kernels["wide_histogram"].find(
        r"ATOMS\.CAS\S*\.64"
    )


@pytest.mark.parametrize("target", ["sm_90", "sm_107"])
def test_cuda_13_4_keeps_subnormals_in_one_instruction(target, tmp_path):
    listing = whole_program(target, "nvcc-13.4").assembly(tmp_path, included("ports/subnormals.cu"))
    run("nvcc-13.4", f"-arch={target}", "-cubin", listing, "-o", tmp_path / "accepted.cubin")
    found = functions(listing.read_text(), ptx.SYNTAX)
    for kernel, ending in [("scalar", r"\.f32"), ("vector", r"\.v4\.f32")]:
        assert found[kernel].find(rf"red\S*global\.add\.noftz{ending}") and not found[kernel].find(
            r"atom\S*global\S*cas"
        )
