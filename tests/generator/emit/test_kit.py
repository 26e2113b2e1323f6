"""Who gets a copy of the test kit, and what its shared files may know."""

import re

import pytest

from atomsmith.emit.kit import kit_files
from atomsmith.resources import BUNDLED_SPEC, KIT

CHECKOUT = KIT.parents[1]
VENDOR_WORDS = r"__(CUDA|HIP|NVCC|AMDGCN)\w*|__(global|device|shared)__|<<<|\b(cuda|hip)[A-Z]|#pragma omp"


def test_a_users_output_has_the_whole_kit(generate, tmp_path):
    generate()
    originals = [path for path in KIT.rglob("[!.]*") if path.is_file()]
    assert originals
    for original in originals:
        copy = tmp_path / "generated/tests" / original.relative_to(KIT)
        assert copy.read_text().endswith(original.read_text())


@pytest.mark.parametrize(
    ("spec", "folder", "is_copied"),
    [
        (BUNDLED_SPEC, "generated", False),
        (BUNDLED_SPEC, "docs/../generated", False),
        (BUNDLED_SPEC, "out", True),
        (CHECKOUT / "my.yaml", "generated", True),
    ],
    ids=["own", "own-by-a-detour", "other-folder", "other-spec"],
)
def test_only_the_checkouts_own_output_goes_without(spec, folder, is_copied):
    assert bool(kit_files(spec, CHECKOUT / folder)) == is_copied


def test_only_the_platforms_know_a_vendor():
    shared = [path for path in KIT.rglob("*.?pp") if not path.is_relative_to(KIT / "platforms")]
    shared += [*(CHECKOUT / "generated/tests").rglob("*.?pp"), CHECKOUT / "tests/scenarios/scenario.hpp"]
    assert [path.name for path in shared if re.search(VENDOR_WORDS, path.read_text())] == []
