"""SYCL programs as users build them, and what Intel's compiler for GPUs makes of each call."""

import os
import re
import subprocess
from pathlib import Path

from atomsmith.resources import INCLUDE

from .probes import PRELUDE, SPEC, Probe
from .source_files import SOURCES, included
from .toolchains import attempt, find, run

COMMON = ["-fsycl", "-std=c++17", "-O2", f"-I{INCLUDE}"]
TO_SPIRV = ["-fsycl-device-only", "-fsycl-device-obj=spirv"]
TOOLKIT = SPEC.backends["sycl"].toolkit


def build(source, folder):
    libraries = Path(find("icpx")).parents[1] / "lib"
    flags = ["-Wall", "-Wextra", "-Werror", "-rdynamic", "-DCL_TARGET_OPENCL_VERSION=300"]
    flags.append("-fsycl-device-code-split=per_kernel")
    run("icpx", *COMMON, *flags, f"-Wl,-rpath,{libraries}", source, "-o", folder / "program")
    return folder / "program"


def test_a_device_runs_what_it_can_and_names_what_it_lacks(tmp_path):
    program = build(SOURCES / "sycl/users_program.cpp", tmp_path)
    for case, hidden, said in [
        ("idioms", "cl_khr_int64 cl_khr_fp64", "right"),
        ("wide", "", "right"),
        ("wide", "cl_khr_int64", "Required aspect atomic64 is not supported on the device"),
        ("no_queue", "", "under SYCL, on_gpu needs the address of a queue"),
    ]:
        variables = os.environ | {"HIDDEN_EXTENSIONS": hidden}
        assert subprocess.check_output([program, case], env=variables, text=True, timeout=300).strip() == said


def test_a_cell_of_16_bytes_is_a_build_error(tmp_path):
    source = SOURCES / "sycl/wide.cpp"
    done = attempt("icpx", *COMMON, "-fsycl-device-only", source, "-o", os.devnull)
    assert "SYCL_has_no_16_byte_atomics_so_give_atomic_ref_a_lock_table" in done.stderr


def test_a_target_without_spirv_is_a_build_error(tmp_path):
    source = tmp_path / "other.cpp"
    source.write_text("#include <atomsmith/detail/base/pass.hpp>\nATOMSMITH_DETAIL_NO_TARGET\n")
    text = run("icpx", f"-I{INCLUDE}", "-D__SYCL_DEVICE_ONLY__", "-E", "-P", source)
    assert "SYCL_atomics_need_a_SPIRV_target" in text.split()[-1]


# A load is an or with zero there.
INSTRUCTIONS = {
    "load": "or", "store": "store", "exchange": "store", "compare_exchange": "icas",
    "add": "iadd", "sub": "iadd", "and": "and", "or": "or", "xor": "xor",
}  # fmt: skip
# In local memory, a float's loop starts with a load, and a double's takes a lock and releases it.
LOOPS = {"f32": ["or", "icas"], "f64": ["icas", "store"]}


def instruction(probe):
    if probe.operation in ("min", "max"):
        return {"i": "s", "u": "u"}[probe.type[0]] + probe.operation
    return "fadd" if probe.type[0] == "f" else INSTRUCTIONS[probe.operation]


def probes_of_every_row():
    for row in SPEC.backends["sycl"].instructions.values():
        for name in row.types:
            yield from (Probe(row.operation, name, space=space) for space in ("global", "shared"))
    yield from (Probe("add", "u32", order=order) for order in ("acquire", "release", "seq_cst"))


def kernel(probe):
    cell = f"{probe.type}_cell"
    result = "" if probe.operation == "store" else "values[i] = "
    address = "&near[i]" if probe.space == "shared" else "cells + i"
    return f"""
        {probe.definition()}
        {probe.assertion("spirv", TOOLKIT)}
        void launch_{probe.name}(sycl::handler& commands, {cell}* cells, {cell}* values) {{
          const sycl::local_accessor<{cell}> near(64, commands);
          const sycl::nd_range<1> range(64, 64);
          commands.parallel_for<struct kernel_{probe.name}>(range, [=](sycl::nd_item<1> item) {{
            const auto i = item.get_local_id(0);
            values[i + 64] = 1;  // A fence with nothing to order would be dropped.
            {result}{probe.name}({address}, values[i], values[i + 128]);
            values[i + 192] = values[2 * i];
          }});
        }}"""


def listings(kernels, folder):
    """The virtual instructions of each probe's kernel for the Data Center GPU Max, by the probe's name."""
    source = folder / "probes.cpp"
    source.write_text("#include <sycl/sycl.hpp>\n" + PRELUDE + kernels)
    # The version of that compiler in Debian 12 needs the module as SPIR-V can express it, in version 1.3.
    run("icpx", *COMMON, *TO_SPIRV, source, "-o", folder / "newer.spv")
    # By default the way back gives the calls of OpenCL 1.2, which have no orders.
    run("llvm-spirv", "-r", "--spirv-target-env=SPV-IR", folder / "newer.spv", "-o", folder / "probes.bc")
    older = ["--spirv-max-version=1.3", "--spirv-ext=+SPV_EXT_shader_atomic_float_add"]
    run("llvm-spirv", *older, folder / "probes.bc", "-o", folder / "probes.spv")
    dumping = os.environ | {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": str(folder)}
    command = [find("ocloc"), "compile", "-file", "probes.spv", "-spirv_input", "-device", "pvc"]
    subprocess.run(command, cwd=folder, env=dumping, capture_output=True, timeout=300, check=True)
    texts = [path.read_text() for path in folder.glob("*.visaasm")]
    return {name[1]: text for text in texts if (name := re.search(r'\.kernel ".*kernel_(probe_\w+)"', text))}


def test_each_row_is_what_the_plan_says_on_an_intel_gpu(tmp_path, count):
    probes = list(probes_of_every_row())
    found = listings("".join(map(kernel, probes)), tmp_path)
    for probe in probes:
        text = found[probe.name]
        memory = "slm" if probe.space == "shared" else "ugm"
        native = probe.rung("spirv", TOOLKIT).lowering == "native"
        steps = [instruction(probe)] if native else LOOPS.get(probe.type, ["icas"])
        assert re.findall(r"lsc_atomic_(\S+)", text) == [f"{step}.{memory}" for step in steps], probe.name
        assert bool(re.search(r"\b(goto|jmp|ifcall)\b", text)) != native, probe.name
        if len(steps) > 1:
            continue
        before, after = text.split("lsc_atomic_")
        assert ("lsc_fence" in before) == (probe.order in ("release", "seq_cst")), probe.name
        assert ("lsc_fence" in after) == (probe.order in ("acquire", "seq_cst")), probe.name
    count("calls whose instructions for an Intel GPU were read", len(probes))


def test_the_plain_call_finds_its_memory_on_an_intel_gpu(tmp_path):
    cases = {
        "far": ("int", "cells + i", {"iadd.ugm"}),
        "near": ("int", "&near[i]", {"iadd.slm"}),
        "own": ("int", "&own", set()),
        "either": ("long", "own ? cells + i : &near[i]", {"iadd.ugm", "icas.slm"}),
    }
    kernels = "".join(
        f"PLAIN_CALL({name}, {cell}, {address})\n" for name, (cell, address, _) in cases.items()
    )
    found = listings(included("sycl/plain_call.hpp") + kernels, tmp_path)
    for name, (_, _, expected) in cases.items():
        assert set(re.findall(r"lsc_atomic_(\S+)", found[f"probe_{name}"])) == expected, name


def test_fast_math_does_not_reach_the_arithmetic_of_a_complex_product(tmp_path):
    def relaxed_steps(body):
        source = tmp_path / "product.cpp"
        launch = f"void launch(sycl::queue& queue, c32_cell* p) {{ queue.single_task([=] {{ {body}; }}); }}"
        source.write_text("#include <sycl/sycl.hpp>\n" + PRELUDE + launch)
        run("icpx", *COMMON, *TO_SPIRV, source, "-o", tmp_path / "product.spv")
        text = run("llvm-spirv", "-to-text", tmp_path / "product.spv", "-o", "-")
        relaxed = re.findall(r"Decorate (\d+) FPFastMathMode", text)
        return {step in relaxed for step in re.findall(r" F(?:Mul|Add|Sub) \d+ (\d+)", text)}

    assert relaxed_steps("float* f = reinterpret_cast<float*>(p); f[0] = f[1] * f[2] + f[3]") == {True}
    assert relaxed_steps("atomsmith::store_mul(p, p[1])") == {False}
