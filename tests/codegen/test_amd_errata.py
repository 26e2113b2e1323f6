"""Each workaround of the HIP back end's errata.hpp, in clang's assembly or on simulated lanes."""

import re
from dataclasses import replace

import pytest

from .isa import amdgpu
from .listing import functions
from .programs import SIMULATED_WARP, assert_runs
from .toolchains import hip

HEAD = """
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;
using namespace as::order;
using namespace as::space;
namespace scope = as::scope;
#define PROBE extern "C" __attribute__((device, used))
#define KERNEL extern "C" __attribute__((global)) void
#define LANE __builtin_amdgcn_workitem_id_x()
"""

ONE_ADDRESS = """
KERNEL fetch_same(float* p, float* out, float v) { out[LANE] = as::fetch_add(p, v, relaxed, scope::device); }
KERNEL fetch_own(float* p, float* out) { out[LANE] = as::sub_fetch(p, out[LANE], scope::device); }
KERNEL fetch_unused(float* p) { as::fetch_add(p, 1.0f, relaxed, scope::device); }
KERNEL fetch_double(double* p, double* out) { out[LANE] = as::fetch_sub(p, 1.0, relaxed, device_memory); }
KERNEL fetch_shared(float* out, float v) {
  __attribute__((shared)) float cell;
  out[LANE] = as::fetch_add(&cell, v, relaxed, scope::block);
}
KERNEL merged_float(float* p, float v) { as::store_add(p, v, relaxed, scope::device); }
KERNEL merged_integer(int* p, int* out) { out[LANE] = as::fetch_add(p, 1, relaxed, scope::device); }
"""

ONE_EXTREMUM = """
KERNEL store_max(float* p, float* in) { as::store_max(p, in[LANE], relaxed, scope::device); }
KERNEL fetch_min(float* p, float* in) { in[LANE] = as::fetch_fminimum_num(p, in[LANE], scope::device); }
"""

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

RELEASES = """
PROBE void store(int* p) { as::store(p, 1, release, global); }
PROBE void store_device(int* p) { as::store(p, 1, release, scope::device, global); }
PROBE int add(int* p) { return as::fetch_add(p, 1, global); }
PROBE void fence(int* p) { as::fence(release); as::store(p, 1, relaxed, global); }
"""

CLAIM = """
PROBE {cell} {name}({cell}* p, {cell} v) {{
  static_assert(as::is_native_v<as::op::{operation}, {cell}, as::target::current,
                                scope::system_t, device_memory_t>);
  return as::fetch_{operation}(p, v, acq_rel, scope::system, device_memory);
}}
"""

# The real `wavefront`, on 64 lanes whose `ds_bpermute` stays within each half.
HALVES = """
#include "simulated_warp.hpp"
using suite::SimulatedWarp;
SimulatedWarp::Mask launched;

int read_lane(int value, int from) {
  SimulatedWarp& warp = *SimulatedWarp::current;
  return int(warp.collective(SimulatedWarp::Wait::shuffle, launched, unsigned(value), from));
}
SimulatedWarp::Mask ballot_of_launched(bool vote) {
  return SimulatedWarp::current->collective(SimulatedWarp::Wait::ballot, launched, vote);
}
int permute(int byte, int value) {
  const int self = SimulatedWarp::current->self(), from = (self & 32) | (byte / 4 & 31);
  const bool is_active = launched >> from & 1;
  const int found = read_lane(value, is_active ? from : self);
  return is_active ? found : 0;
}
#define __builtin_amdgcn_wavefrontsize() 64
#define __builtin_amdgcn_mbcnt_hi(mask, base) SimulatedWarp::current->self()
#define __builtin_amdgcn_ballot_w64 ballot_of_launched
#define __builtin_amdgcn_ds_bpermute permute
#define __builtin_amdgcn_readlane read_lane
#define __builtin_amdgcn_fence(order, scope)
#define __builtin_amdgcn_wave_barrier()
#include <atomsmith/detail/backends/hip/lanes.hpp>
using atomsmith::detail::hip::wavefront;

int main() {
  bool right = true;
  for (unsigned seed = 0; seed < 8; ++seed) {
    suite::Random random(seed);
    launched = seed == 0 ? ~0ULL : random.next();
    right &= SimulatedWarp(64, false, seed).run(launched, [&](int lane) {
      int from = int(random.below(64));
      while ((launched >> from & 1) == 0) from = (from + 1) % 64;
      const unsigned found = wavefront::shuffle(launched, unsigned(100 + lane), from);
      const auto peers = wavefront::match(launched, unsigned(lane / 32));
      right &= found == unsigned(100 + from) && peers == (launched & 0xFFFFFFFFULL << (lane & 32));
    }).empty();
  }
  return right ? 0 : 1;
}
"""

# Attempts of one length must lead to pauses of like lengths, wherever the clock wraps.
SHORT_CLOCK = """
#include <atomsmith/atomic.hpp>
#include <atomsmith/detail/backends/hip/errata.hpp>
unsigned long long now;

struct backend {
  struct lanes {
    static unsigned shuffle(unsigned, unsigned value, int) { return value; }
    static int highest(unsigned) { return 0; }
    static int width() { return 1; }
  };
  static constexpr bool counts_cycles = true;
  static constexpr unsigned cycle_mask = atomsmith::detail::hip::errata::cycle_mask;
  static unsigned cycles() { return static_cast<unsigned>(++now % (1 << 20)); }
  static void sleep(unsigned nanoseconds) { now += 2 * nanoseconds; }
};

unsigned long long pause_after(unsigned long long start, unsigned attempt) {
  now = start;
  atomsmith::detail::retry_pause<backend> pause;
  now += attempt;
  pause(1U, 1);
  return now - start - attempt;
}

int main() {
  unsigned long long longest = 0;
  for (unsigned early = 1; early < 2000; ++early) {
    if (pause_after((1 << 20) - early, 500) > 10) return 1;
    const auto paused = pause_after((1 << 20) - early, 2000);
    longest = paused > longest ? paused : longest;
  }
  return longest > 4000 && longest < 9000 ? 0 : 2;
}
"""

COMPILERS = [f"clang++-{version}" for version in range(19, 24)]


def compiled(compiler, processor, folder, text, *flags, level="-O2"):
    build = hip(processor, compiler)
    # Generic targets need this version of the code object.
    output = replace(build, flags=(*build.flags, level)).assembly(
        folder, HEAD + text, "-mcode-object-version=6", *flags
    )
    return functions(output.read_text(), amdgpu.SYNTAX)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_lanes_merge_float_adds_only_in_a_reduction(compiler, tmp_path):
    found = compiled(compiler, "gfx942", tmp_path, ONE_ADDRESS)
    for name in re.findall(r"KERNEL (\w+)", ONE_ADDRESS):
        assert len(found[name].find("global_atomic_add|ds_add")) == 1, f"{name}\n{found[name]}"
        # Merged lanes count those below them, to pick the one that issues the instruction.
        assert bool(found[name].find("v_mbcnt")) == name.startswith("merged"), f"{name}\n{found[name]}"


@pytest.mark.parametrize("compiler", COMPILERS[1:])
@pytest.mark.parametrize("flushes", [False, True], ids=["keeps", "flushes"])
def test_lanes_merge_a_float_extremum_unless_that_would_flush_it(compiler, flushes, tmp_path):
    found = compiled(
        compiler, "gfx1201", tmp_path, ONE_EXTREMUM, *["-fgpu-flush-denormals-to-zero"] * flushes
    )
    for name in re.findall(r"KERNEL (\w+)", ONE_EXTREMUM):
        assert len(found[name].find("global_atomic")) == 1, f"{name}\n{found[name]}"
        assert found[name].find(f"global_atomic_{name[-3:]}_num_f32"), f"{name}\n{found[name]}"
        assert bool(found[name].find(r"[sv]_m(in|ax)_num_f32")) != flushes, f"{name}\n{found[name]}"


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("processor", ["gfx942", "gfx1100"])
def test_a_known_operand_keeps_its_instruction(compiler, processor, tmp_path):
    calls = KNOWN_OPERANDS + (KNOWN_FLOATS if processor == "gfx942" else [])
    probes = [f"PROBE void call_{n}({row[0]}* p, int v) {{ as::{row[1]}; }}" for n, row in enumerate(calls)]
    found = compiled(compiler, processor, tmp_path, "\n".join(probes))
    for number, (_, call, instruction) in enumerate(calls):
        accesses = found[f"call_{number}"].find("^global_(atomic|load|store)")
        assert len(accesses) == 1 and re.match(f"global_atomic_{instruction}", accesses[0]), (call, accesses)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_workarounds_build_without_optimisation(compiler, tmp_path):
    kernel = """
    KERNEL debug(int* narrow, long* wide, float* real) {
      as::fetch_add(narrow, 0, global);
      as::fetch_add(wide, LANE, global);
      as::fetch_add(real, 1.0f, scope::device, global);
    }
    """
    found = compiled(compiler, "gfx942", tmp_path, kernel, level="-O0")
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
    found = compiled(compiler, processor, tmp_path, RELEASES)
    for name in re.findall(r"PROBE \w+ (\w+)", RELEASES):
        steps = found[name].find(r"buffer_wbl2|s_waitcnt .*vmcnt\(0\)|global_(store|atomic)")
        following = [steps[n + 1] for n, text in enumerate(steps) if text.startswith("buffer_wbl2")]
        assert following and all(text.startswith("s_waitcnt") for text in following), (name, steps)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_what_is_native_at_system_scope_does_not_loop(compiler, tmp_path):
    cells = [("add", "float"), ("add", "double")]
    if compiler not in COMPILERS[:2]:
        cells += [("max", "int"), ("min", "long")]
    text = "".join(CLAIM.format(name=f"{name}_{cell}", operation=name, cell=cell) for name, cell in cells)
    found = compiled(compiler, "gfx942", tmp_path, text)
    for name, cell in cells:
        function = found[f"{name}_{cell}"]
        steps = function.find("^(buffer|global)_")
        assert len(steps) == 3 and re.match(f"global_atomic_s?{name}", steps[1]), str(function)
        assert (steps[0], steps[2]) == ("buffer_wbl2 sc0 sc1", "buffer_inv sc0 sc1"), str(function)


def test_a_shuffle_reaches_the_other_half_of_a_wavefront(tmp_path):
    assert_runs("clang++-22", tmp_path, HALVES, "-D__GFX11__", *SIMULATED_WARP)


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
    text = f"""
    using backend = as::detail::backend;
    static_assert(backend::cycle_mask == (1ULL << {clock_bits}) - 1);
    PROBE unsigned shuffle(unsigned value, int from) {{ return backend::lanes::shuffle(~0ULL, value, from); }}
    PROBE unsigned cycles() {{ return backend::cycles(); }}
    """
    found = compiled("clang++-22", processor, tmp_path, text, *["-mwavefrontsize64"] * (lanes == 64))
    assert found["shuffle"].repeats("v_readlane") == by_halves, str(found["shuffle"])
    assert clock_bits == 20 or not found["cycles"].find("SHADER_CYCLES, 0, 20"), str(found["cycles"])


def test_a_pause_is_right_across_the_wrap_of_a_short_clock(tmp_path):
    assert_runs("clang++-22", tmp_path, SHORT_CLOCK, "-D__GFX11__")
