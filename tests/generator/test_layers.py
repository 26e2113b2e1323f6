"""The headers' layers: includes go downward, and only a back end or one file knows a vendor."""

import posixpath
import re

from atomsmith.resources import INCLUDE, TEMPLATES

LOWEST_FIRST = ["base", "plan", "backends", "algorithms", "api", "scatter"]
VENDOR_WORDS = re.compile(
    r"\b(__(CUDA|HIP|NVCC|NVPTX|NVCOMPILER|AMD|gfx|GNUC|clang|SYCL|x86|aarch64|ARM|AVX|builtin_amdgcn|nvvm)\w*"
    r"|_MSC_VER|_OPENMP|threadIdx|__syncthreads)"
)


def layer_of(path):
    """The public headers stand level with the top one, except macros.hpp, which they all use."""
    if path.startswith("detail/"):
        return LOWEST_FIRST.index(path.split("/")[1])
    return -1 if path == "macros.hpp" else len(LOWEST_FIRST) - 1


def test_includes_go_downward():
    root = INCLUDE / "atomsmith"
    includes = [
        (name, posixpath.normpath(posixpath.join(posixpath.dirname(name), included)))
        for name in (path.relative_to(root).as_posix() for path in root.rglob("*.hpp"))
        for included in re.findall(r'^#\s*include "(.+)"', (root / name).read_text(), re.MULTILINE)
    ]
    assert len(includes) > 100
    assert [pair for pair in includes if layer_of(pair[1]) > layer_of(pair[0])] == []


def test_one_common_file_knows_the_compilers():
    knowing = [
        path.name for path in (TEMPLATES / "common").rglob("*.j2") if VENDOR_WORDS.search(path.read_text())
    ]
    assert knowing == ["compiler.hpp.j2"]


def test_the_namespace_is_spelled_from_the_root():
    """A user's namespace may be called `T` or `launch`, which a nearer name would hide."""
    unrooted = re.compile(r"(?<!::)(?<!namespace )\batomsmith::")
    headers = [path for folder in ("common", "backends") for path in (TEMPLATES / folder).rglob("*.j2")]
    assert [path.name for path in headers if unrooted.search(re.sub(r"//.*", "", path.read_text()))] == []
