"""The check of what `explain` names also holds the `emits` of CUDA and host rows to the assembly."""

import pytest

from atomsmith.plan import Plan
from atomsmith.spec import load_spec

from .assembly import assembly_of
from .expectation import missing_names
from .probes import PRELUDE, Probe
from .toolchains import cuda, host


@pytest.mark.parametrize(
    ("build", "backend", "row", "right", "wrong"),
    [
        (host("x86_64"), "host", "add", "xadd", "xchg"),
        (cuda("sm_90"), "cuda", "add_32", "add.u32", "inc"),
    ],
    ids=["host", "cuda"],
)
def test_emits_is_checked(build, backend, row, right, wrong, tmp_path):
    probe = Probe("add", "u32")
    function = assembly_of(build, tmp_path, PRELUDE + probe.definition())[probe.name]

    def missing(emits):
        path = tmp_path / "my.yaml"
        entry = f"{backend}: {{instructions: {{{row}: {{emits: {emits}}}}}}}"
        path.write_text(f"version: 1\nextends: default\nbackends: {{{entry}}}")
        return list(missing_names(Plan(load_spec(path)), probe, function, build.target, build.toolkit))

    assert missing(right) == []
    assert len(missing(wrong)) == 1
