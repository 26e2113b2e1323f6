"""A collective's mask is right for lanes that may have parted."""

import re

from .assembly import sass_of
from .isa import sass
from .listing import functions
from .source_files import included
from .toolchains import assemble, cuda, disassemble, whole_program


def stale_masks(function):
    """The collectives that check one lane's copy of a mask which was read before lanes could part."""
    parted, copied, stale = False, set(), []
    for step in function.find(r"BRA\.DIV|BSYNC|YIELD|VOTE\.ANY R\d+, PT, PT|(R2UR|UMOV) UR"):
        register = re.search(r"UR\d+|$", step)[0]
        if step.startswith("R2UR"):
            copied.add(register)
        elif step.startswith("UMOV"):
            copied.discard(register)
        elif "BRA.DIV" not in step:
            parted = "VOTE" not in step
        # A check that every lane has the same mask predicates the branch.
        elif step.startswith("BRA.DIV") and parted and register in copied:
            stale.append(step)
    return stale


def test_lanes_that_may_have_parted_check_every_lanes_mask(tmp_path):
    """With one lane's mask taken for all, some hang. tests/scenarios/drifting_lanes.cpp runs such calls."""
    found = sass_of(whole_program("sm_90"), tmp_path, included("lane_masks/folding.cu"))
    assert all(found[name].find(r"^@\S+ BRA\.DIV") for name in ("row", "combined", "under_a_mutex"))
    assert {name: stale for name, function in found.items() if (stale := stale_masks(function))} == {}


def test_a_recursive_function_leaves_the_masks_that_it_cannot_check_to_a_call(tmp_path):
    """In relocatable code ptxas drops the full check from its copy of such a function."""
    target = cuda("sm_90")
    listing = target.assembly(tmp_path, included("lane_masks/recursion.cu"))
    text = disassemble(assemble(target, listing)).replace("$", "_")
    found = functions(text, sass.SYNTAX)
    copies = [function for name, function in found.items() if re.match(r"_Z5visit\w*_\d+$", name)]
    checkers = [function for name, function in found.items() if "with_full_check" in name]
    assert copies and all(function.find(r"CALL.*with_full_check") for function in copies)
    assert checkers and not [each for function in checkers for each in function.find(r"^BRA\.DIV")]
