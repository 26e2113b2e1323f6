"""row.hpp builds for each operation and type, and a whole warp folds its rows at the least cost."""

import pytest

from .assembly import sass_of
from .front_ends import assert_builds
from .probes import PRELUDE, SPEC
from .selection import FULL
from .source_files import included
from .toolchains import cuda, whole_program

# Templates are checked without making code, which would take minutes.
MODES = {
    "gcc": ["-fsyntax-only", "-Wno-pedantic"],
    "clang": ["-fsyntax-only"],
    "hip": ["-fsyntax-only", "--cuda-device-only"],
}


@pytest.mark.parametrize("front_end", MODES)
def test_each_operation_and_type_makes_a_row(front_end, tmp_path, count):
    every = [
        (operation.tag, type_)
        for operation in SPEC.operations.values()
        for type_ in operation.rules
        if not (type_ == "pointer" and operation.offsets_pointers)
    ]
    chosen = every if FULL else every[list(MODES).index(front_end) :: 11]
    uses = "".join(
        f"template ATOMSMITH_HOST_DEVICE void both<as::op::{tag}>"
        f"({type_}_cell*, const {type_}_cell (&)[6], bool);\n"
        for tag, type_ in chosen
    )
    assert_builds(front_end, tmp_path, PRELUDE + included("row/calls.hpp") + uses, *MODES[front_end])
    count("rows compiled", len(chosen))


@pytest.mark.parametrize("cells", ["first", "[=](int k) { return first + 99 * k; }"])
def test_a_whole_warp_folds_its_rows_with_no_check_for_divergence(cells, tmp_path):
    for target, is_relocatable in [(whole_program("sm_90"), False), (cuda("sm_90"), True)]:
        kernel = sass_of(target, tmp_path, included("row/whole_warp.cu", CELLS=cells))["rows"]
        assert kernel.find(r"SHFL\.BFLY") and not kernel.find(r"STL|LDL"), str(kernel)
        assert bool(kernel.find(r"REDG?\.E\.ADD\.F32x4")) == (cells == "first"), str(kernel)
        # In relocatable code, `checked_warp` checks the mask of a partial warp, which comes from one vote.
        partial = {line.split()[1] for line in kernel.find(r"^VOTEU\.ANY")[:is_relocatable]}
        assert {line.split()[1] for line in kernel.find(r"^BRA\.DIV")} <= partial, str(kernel)
