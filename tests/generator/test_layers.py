"""The headers' rooms: includes go downward, and each kind of knowledge stays in its own."""

import posixpath
import re

import pytest

from atomsmith.resources import INCLUDE, TEMPLATES

LOWEST_FIRST = ["base", "plan", "backends", "warp", "cell", "sync", "api", "block", "array", "ranks"]
PUBLIC_ROOMS = {
    "block_combiner.hpp": "block",
    "block_reserver.hpp": "block",
    "scatter.hpp": "array",
    "mpi.hpp": "ranks",
}
VENDOR_WORDS = re.compile(
    r"\b(__(CUDA|HIP|NVCC|NVPTX|NVCOMPILER|AMD|gfx|GNUC|clang|SYCL|x86|aarch64|ARM|AVX|builtin_amdgcn|nvvm)\w*"
    r"|_MSC_VER|_OPENMP|threadIdx|__syncthreads)"
)


def level_of(path):
    """A public header stands in the highest room that it needs. All of them use macros.hpp."""
    if path == "macros.hpp":
        return -1
    room = path.split("/")[1] if path.startswith("detail/") else PUBLIC_ROOMS.get(path, "api")
    return LOWEST_FIRST.index(room)


def sources(*folders):
    """The code of each header and template, without its comments."""
    paths = [
        path
        for folder in folders
        for path in (TEMPLATES / folder).rglob("*")
        if path.suffix in (".j2", ".hpp")
    ]
    return {path.relative_to(TEMPLATES).as_posix(): re.sub(r"//.*", "", path.read_text()) for path in paths}


def test_includes_go_downward():
    root = INCLUDE / "atomsmith"
    includes = [
        (name, posixpath.normpath(posixpath.join(posixpath.dirname(name), included)))
        for name in (path.relative_to(root).as_posix() for path in root.rglob("*.hpp"))
        for included in re.findall(r'^#\s*include "(.+)"', (root / name).read_text(), re.MULTILINE)
    ]
    assert len(includes) > 100
    assert [pair for pair in includes if level_of(pair[1]) > level_of(pair[0])] == []


def test_no_other_header_includes_mpi():
    assert [name for name, code in sources("common", "backends").items() if re.search(r"mpi\.h", code)] == [
        "common/mpi.hpp"
    ]


def test_one_common_file_knows_the_compilers():
    knowing = [name for name, code in sources("common").items() if VENDOR_WORDS.search(code)]
    assert knowing == ["common/detail/base/compiler.hpp"]


@pytest.mark.parametrize(
    "words", [r"\b[lL]anes::(active|ballot|shuffle|match|sync|fold)\(", r"\b[bB]ackend::lasting\("]
)
def test_only_the_warp_room_calls_a_back_ends_collectives(words):
    rooms = {name.split("/")[2] for name, code in sources("common").items() if re.search(words, code)}
    assert rooms - {"backends"} == {"warp"}


def test_a_template_is_shaped_by_the_spec():
    templates = {
        name: code for name, code in sources("common", "backends").items() if name.endswith(".hpp.j2")
    }
    shaped = re.compile(r"\{[{%][^}]*\b(spec|plan|tables|import|include)\b")
    assert len(templates) > 20
    assert [name for name, code in templates.items() if not shaped.search(code)] == []


def test_the_namespace_is_spelled_from_the_root():
    """A user's namespace may be called `T` or `launch`, which a nearer name would hide."""
    unrooted = re.compile(r"(?<!::)(?<!namespace )\batomsmith::")
    assert [name for name, code in sources("common", "backends").items() if unrooted.search(code)] == []
