"""`reduce_row` builds for each operation and type, in each of its ways."""

import pytest

from .front_ends import assert_builds
from .probes import PRELUDE, SPEC
from .selection import FULL

CALLS = """
#include <atomsmith/row.hpp>
template <class Op, class T>
ATOMSMITH_HOST_DEVICE void both(T* cells, const T (&values)[6], bool valid) {
  as::reduce_row<Op>(cells, values, as::only_if(valid));
  as::reduce_row<Op>([=](int k) { return cells + 2 * k; }, values);
}
"""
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
    assert_builds(front_end, tmp_path, PRELUDE + CALLS + uses, *MODES[front_end])
    count("rows compiled", len(chosen))
