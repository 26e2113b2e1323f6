"""The opt-in headers are built on the public functions and on detail/api/inner.hpp, and on nothing else."""

import posixpath
import re

import pytest

from .toolchains import INCLUDE

LIBRARY = INCLUDE / "atomsmith"
INNER = "detail/api/inner.hpp"
BUILT_ON_INNER = [
    "block_combiner.hpp",
    "block_reserver.hpp",
    "detail/api/combiner_output.hpp",
    "detail/api/combiner_table.hpp",
    "exact_sum.hpp",
]


def code_of(header):
    return re.sub(r"//.*", "", (LIBRARY / header).read_text())


def trespasses(code, folder=""):
    """The private files and names that the code reaches for."""
    included = [
        posixpath.normpath(posixpath.join(folder, name)) for name in re.findall(r'#include "(.*)"', code)
    ]
    public = [f"detail/api/{name}.hpp" for name in ("atomic_ref", "functions", "queries")]
    allowed = [INNER, *public, *BUILT_ON_INNER]
    files = [name for name in included if name.startswith("detail/") and name not in allowed]
    return files + re.findall(r"\bdetail\b(?!::inner::|/)(?:::\w+)?", code)


@pytest.mark.parametrize("header", BUILT_ON_INNER)
def test_a_header_keeps_to_the_inner_interface(header):
    assert trespasses(code_of(header), posixpath.dirname(header)) == []


@pytest.mark.parametrize(
    "code",
    [
        "detail::update(cell);",
        "using namespace detail;",
        "namespace atomsmith::detail {",
        '#include "detail/algorithms/update.hpp"',
    ],
)
def test_a_way_around_the_interface_is_noticed(code):
    assert len(trespasses(code)) == 1


def test_the_interface_is_small_and_all_of_it_is_used():
    offered = set(re.findall(r"^(?:using detail::|class |struct )(\w+)", code_of(INNER), re.MULTILINE))
    used = {name for header in BUILT_ON_INNER for name in re.findall(r"inner::(\w+)", code_of(header))}
    assert used == offered
    assert len(offered) <= 10
