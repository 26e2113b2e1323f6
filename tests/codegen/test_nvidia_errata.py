"""The workarounds for ptxas, in the SASS of sm_90."""

import re

import pytest

from .assembly import sass_of
from .isa import sass
from .listing import functions
from .source_files import functions_in, included
from .toolchains import cuda, disassemble, run, whole_program


def test_older_ptx_has_the_workarounds_of_newer_gpus(tmp_path):
    older = cuda("sm_75").assembly(tmp_path, included("nvidia_errata/older_ptx.cu"))
    run("ptxas", "--compile-only", "-arch=sm_90", older, "-o", tmp_path / "newer.cubin")
    found = functions(disassemble(tmp_path / "newer.cubin"), sass.SYNTAX)
    steps = [
        re.search("MEMBAR|CAST|CCTL", each)[0]
        for each in found["ordered_float"].find("MEMBAR.*SYS|CAST|CCTL")
    ]
    assert steps[0] == "MEMBAR" and "CAST" in steps and steps[-1] == "CCTL", str(found["ordered_float"])
    (elsewhere,) = (function for name, function in found.items() if "modify_elsewhere" in name)
    assert elsewhere.repeats(r"ATOM\.E\.CAS\.64") and not elsewhere.find(r"ATOM\.E\.XOR")


@pytest.mark.parametrize("function", functions_in("spelled_out/nvidia.cu", "ordered_"))
def test_a_loop_that_ptxas_writes_keeps_its_order(compiled, function):
    listing = compiled("sass")[1][function]
    steps = [
        re.search(r"MEMBAR|CAST|CCTL", text)[0] for text in listing.find(r"MEMBAR.*GPU|ATOMS\.CAST|CCTL")
    ]
    assert steps == ["MEMBAR", "CAST", "CCTL"], str(listing)


@pytest.mark.parametrize(
    "build",
    [*map(whole_program, ("sm_90", "sm_100", "sm_120")), whole_program("sm_90", "nvcc-12")],
    ids=lambda build: build.name,
)
def test_a_lane_unlocks_before_it_waits_for_its_warp(build, tmp_path):
    cubin = build.assembly(tmp_path, included("nvidia_errata/unlocking.cu")).with_suffix(".cubin")
    run(build.cuda_tool("ptxas"), f"-arch={build.target}", cubin.with_suffix(".ptx"), "-o", cubin)
    found = functions(disassemble(cubin), sass.SYNTAX)
    for name in functions_in("nvidia_errata/unlocking.cu"):
        steps = found[name].find(r"STG\S*STRONG|STS|REDG|WARPSYNC\.ALL")
        assert ["WARPSYNC" in step for step in steps] == [False, True], f"{name}\n{found[name]}"


@pytest.mark.parametrize("build", [cuda("sm_90")], ids=lambda build: build.name)
def test_every_turn_of_a_polling_loop_lets_other_lanes_run(build, tmp_path):
    found = sass_of(build, tmp_path, included("nvidia_errata/polling.cu"))
    for name in functions_in("nvidia_errata/polling.cu"):
        # ptxas's own YIELD does not count, since it comes and goes with the code around the loop.
        steps = " ".join(found[name].find(r"(LD|ATOM)\S*STRONG|NANOSLEEP|GLOBALTIMER"))
        after_a_look = re.findall(r"STRONG(?:(?!STRONG).)*?(NANOSLEEP \S+|GLOBALTIMER)", steps)
        assert found[name].repeats("NANOSLEEP RZ"), f"{name}\n{found[name]}"
        assert set(after_a_look) == {"NANOSLEEP RZ"}, f"{name}\n{found[name]}"
