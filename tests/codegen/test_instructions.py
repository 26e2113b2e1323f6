"""Every cell compiles to what the plan says, with what its order and scope require and nothing more."""

import pytest

from .assembly import ISAS
from .expectation import faults
from .isa import sass
from .listing import functions
from .probes import SPEC, translation_unit
from .selection import FULL, Selection
from .toolchains import BUILDS, HIP_BUILDS, assemble, disassemble

LISTINGS_SHOWN = 3


def check(build, probes, folder, count, *flags):
    assert probes, "ATOMSMITH_PROBES matches no probe"
    toolkit, wrong = build.toolkit, []
    output = build.assembly(folder, translation_unit(probes, build.target, toolkit), *flags)
    listings = {ISAS[build.isa]: output.read_text()}
    if build.isa == "ptx":
        cubin = assemble(build, output)
        if build.target == "sm_90" and build.thorough:
            listings[sass] = disassemble(cubin)
    for isa, text in listings.items():
        found, language = functions(text, isa.SYNTAX), isa.__name__.rpartition(".")[2]
        count(f"calls in {language}", len(probes))
        for probe in probes:
            for function, reasons in faults(probe, found, isa, build.target, toolkit):
                wrong.append((f"{probe.name} in {language} " + "; ".join(reasons), function))
    if wrong:
        report = [
            f"{len(wrong)} of {len(probes)} probes in {folder} are wrong:",
            *(line for line, _ in wrong),
        ]
        report += [f"\n{line}\n{function}" for line, function in wrong[:LISTINGS_SHOWN]]
        pytest.fail("\n".join(report), pytrace=False)


@pytest.mark.parametrize("build", BUILDS, ids=lambda build: build.name)
def test_instructions(build, tmp_path, count):
    check(build, Selection(build).probes(), tmp_path, count)
    count("pairs of a target and a compiler", 1)


@pytest.mark.slow
@pytest.mark.parametrize("build", [b for b in BUILDS if b.thorough or FULL], ids=lambda build: build.name)
def test_every_retry_loop(build, tmp_path, count):
    check(build, Selection(build).retry_loops(), tmp_path, count)


@pytest.mark.parametrize("build", HIP_BUILDS, ids=lambda build: build.name)
def test_unsafe_fp_atomics_change_nothing(build, tmp_path, count):
    def affected(probe):
        floating = SPEC.types[probe.type].kind in ("floating", "vector", "complex")
        return floating and probe.order == "relaxed" and probe.operation in ("add", "sub", "min", "max")

    selection = Selection(build)
    probes = selection.probes() if FULL else [p for p in selection.rungs() if p.operation == "add"]
    check(build, [p for p in probes if affected(p)], tmp_path, count, "-munsafe-fp-atomics")
