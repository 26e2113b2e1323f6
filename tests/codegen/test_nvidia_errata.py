"""The workarounds for ptxas, in the SASS of sm_90."""

import re

import pytest

from .isa import sass
from .listing import functions
from .source_files import functions_in, included
from .toolchains import cuda, disassemble, run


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
