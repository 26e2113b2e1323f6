"""Each workaround of the HIP back end's errata.hpp, in clang's assembly or on simulated lanes."""

import re
from dataclasses import replace

import pytest

from .assembly import assembly_of
from .listing import Syntax, functions
from .programs import SIMULATED_WARP, assert_runs
from .source_files import functions_in, included
from .toolchains import attempt, hip

# The cell's type, the call, and the instruction that it must stay.
KNOWN_OPERANDS = [
    ("int", "fetch_add(p, 0, global)", "add"),
    ("int", "fetch_add(p, 0, relaxed, global)", "add"),
    ("int", "fetch_add(p, 0, acq_rel, scope::device, global)", "add"),
    ("int", "store_add(p, v - v, release, global)", "add"),
    ("long", "fetch_sub(p, 0, global)", "add"),
    ("int", "fetch_sub(p, v, global)", "add"),
    ("int*", "fetch_add(p, 0, global)", "add"),
    ("int", "fetch_or(p, 0, device_memory)", "or"),
    ("int", "fetch_or(p, -1, device_memory)", "or"),
    ("long", "fetch_xor(p, 0, release, device_memory)", "xor"),
    ("int", "fetch_and(p, -1, device_memory)", "and"),
    ("int", "fetch_and(p, 0, device_memory)", "and"),
    ("unsigned", "fetch_max(p, 0, scope::device, device_memory)", "u?max"),
    ("int", "fetch_min(p, 0x7FFFFFFF, scope::device, device_memory)", "s?min"),
    ("int", "exchange(p, 3, relaxed, global)", "swap"),
]
KNOWN_FLOATS = [
    ("float", "fetch_add(p, -0.0f, scope::device, global)", "add_f32"),
    ("float", 'store_add(p, __builtin_nanf(""), relaxed, scope::device, global)', "add_f32"),
]


COMPILERS = [f"clang++-{version}" for version in range(19, 24)]


def compiled(compiler, processor, folder, text, *flags, level="-O2"):
    build = hip(processor, compiler)
    # Generic targets need this version of the code object.
    flags = ("-mcode-object-version=6", *flags)
    return assembly_of(replace(build, flags=(*build.flags, level)), folder, text, *flags)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_lanes_merge_float_adds_only_in_a_reduction(compiler, tmp_path):
    found = compiled(compiler, "gfx942", tmp_path, included("amd_errata/one_address.hip"))
    for name in functions_in("amd_errata/one_address.hip"):
        assert len(found[name].find("global_atomic_add|ds_add")) == 1, f"{name}\n{found[name]}"
        # Merged lanes count those below them, to pick the one that issues the instruction.
        assert bool(found[name].find("v_mbcnt")) == name.startswith("merged"), f"{name}\n{found[name]}"


@pytest.mark.parametrize("compiler", COMPILERS[1:])
@pytest.mark.parametrize("flushes", [False, True], ids=["keeps", "flushes"])
def test_lanes_merge_a_float_extremum_unless_that_would_flush_it(compiler, flushes, tmp_path):
    found = compiled(
        compiler,
        "gfx1201",
        tmp_path,
        included("amd_errata/one_extremum.hip"),
        *["-fgpu-flush-denormals-to-zero"] * flushes,
    )
    for name in functions_in("amd_errata/one_extremum.hip"):
        assert len(found[name].find("global_atomic")) == 1, f"{name}\n{found[name]}"
        assert found[name].find(f"global_atomic_{name[-3:]}_num_f32"), f"{name}\n{found[name]}"
        assert bool(found[name].find(r"[sv]_m(in|ax)_num_f32")) != flushes, f"{name}\n{found[name]}"


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("processor", ["gfx942", "gfx1100"])
def test_a_known_operand_keeps_its_instruction(compiler, processor, tmp_path):
    calls = KNOWN_OPERANDS + (KNOWN_FLOATS if processor == "gfx942" else [])
    probes = [f"PROBE void call_{n}({row[0]}* p, int v) {{ as::{row[1]}; }}" for n, row in enumerate(calls)]
    found = compiled(compiler, processor, tmp_path, included("amd_errata/common.hpp") + "\n".join(probes))
    for number, (_, call, instruction) in enumerate(calls):
        accesses = found[f"call_{number}"].find("^global_(atomic|load|store)")
        assert len(accesses) == 1 and re.match(f"global_atomic_{instruction}", accesses[0]), (call, accesses)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_workarounds_build_without_optimisation(compiler, tmp_path):
    found = compiled(compiler, "gfx942", tmp_path, included("amd_errata/debug.hip"), level="-O0")
    assert sum(len(function.find("global_atomic_add")) for function in found.values()) == 3


@pytest.mark.parametrize(
    ("compiler", "processor"),
    [
        ("clang++-19", "gfx940"),
        ("clang++-19", "gfx941"),
        ("clang++-22", "gfx9-4-generic"),
        ("clang++-22", "gfx950"),
        ("clang++-23", "gfx9-4-generic"),
    ],
)
def test_a_whole_family_waits_for_its_write_back(compiler, processor, tmp_path):
    found = compiled(compiler, processor, tmp_path, included("amd_errata/releases.hip"))
    for name in functions_in("amd_errata/releases.hip"):
        steps = found[name].find(r"buffer_wbl2|s_waitcnt .*vmcnt\(0\)|global_(store|atomic)")
        following = [steps[n + 1] for n, text in enumerate(steps) if text.startswith("buffer_wbl2")]
        assert following and all(text.startswith("s_waitcnt") for text in following), (name, steps)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_what_is_native_at_system_scope_does_not_loop(compiler, tmp_path):
    cells = [("add", "float"), ("add", "double")]
    if compiler not in COMPILERS[:2]:
        cells += [("max", "int"), ("min", "long")]
    text = included("amd_errata/claim.hpp") + "".join(f"CLAIM({name}, {cell})\n" for name, cell in cells)
    found = compiled(compiler, "gfx942", tmp_path, text)
    for name, cell in cells:
        function = found[f"{name}_{cell}"]
        steps = function.find("^(buffer|global)_")
        assert len(steps) == 3 and re.match(f"global_atomic_s?{name}", steps[1]), str(function)
        assert (steps[0], steps[2]) == ("buffer_wbl2 sc0 sc1", "buffer_inv sc0 sc1"), str(function)


def test_a_shuffle_reaches_the_other_half_of_a_wavefront(tmp_path):
    assert_runs("clang++-22", tmp_path, included("amd_errata/halves.cpp"), "-D__GFX11__", *SIMULATED_WARP)


@pytest.mark.parametrize(
    ("processor", "lanes", "by_halves", "clock_bits"),
    [
        ("gfx1030", 64, True, 20),
        ("gfx11-generic", 64, True, 20),
        ("gfx1100", 32, False, 20),
        ("gfx1201", 64, False, 32),
        ("gfx9-4-generic", 64, False, 32),
    ],
)
def test_each_family_gets_its_shuffle_and_its_clock(processor, lanes, by_halves, clock_bits, tmp_path):
    text = included("amd_errata/shuffle_and_clock.hip", CLOCK_BITS=clock_bits)
    found = compiled("clang++-22", processor, tmp_path, text, *["-mwavefrontsize64"] * (lanes == 64))
    assert found["shuffle"].repeats("v_readlane") == by_halves, str(found["shuffle"])
    assert clock_bits == 20 or not found["cycles"].find("SHADER_CYCLES, 0, 20"), str(found["cycles"])


def test_a_pause_is_right_across_the_wrap_of_a_short_clock(tmp_path):
    assert_runs("clang++-22", tmp_path, included("amd_errata/short_clock.cpp"), "-D__GFX11__")


LLVM_IR = Syntax(
    start=r"define .*@(\w+)\(",
    end=r"}",
    comment=r";.*",
    branch=r"jump %(\S+)",
    no_fall_through=r"jump |ret |unreachable",
)


def with_one_target_a_jump(module):
    """The listing's parser follows one target of each instruction."""
    module = re.sub(r"br i1 .*?, label (\S+), label ([^\s,]+).*", r"maybe jump \1\n  jump \2", module)
    return re.sub(r"br label ([^\s,]+).*", r"jump \1", module)


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_no_loop_notes_its_finished_lanes_in_an_inner_loop(target, tmp_path):
    build, source = hip(target, "clang++-19"), tmp_path / "loops.hip"
    source.write_text(included("amd_errata/nested_loops.hip"))
    printing = ("-O3", "-mllvm", "-print-after=si-annotate-control-flow")
    done = attempt(build.compiler, *build.arguments(source, tmp_path / "loops.s"), *printing)
    found = functions(with_one_target_a_jump(done.stderr), LLVM_IR)
    for name in functions_in("amd_errata/nested_loops.hip"):
        notes = found[name].find(r"= call \S+ @llvm\.amdgcn\.if\.break")
        assert notes, name
        for note in notes:
            its_loop = rf"@llvm\.amdgcn\.loop\S*\(i\d+ {re.escape(note.split()[0])}\)"
            assert note not in found[name].looping_without(its_loop), f"{name}: {note}"
