"""A back end is its folder and its entry, and a compiler pass belongs to the last entry that claims it."""

import shutil
from pathlib import Path

import pytest

from atomsmith import get_include
from atomsmith.plan import Plan
from atomsmith.spec import load_spec

EXAMPLE = Path(__file__).parents[3] / "examples/extending/new_backend"
FIRST_RELEASE = Path(__file__).parents[1] / "fixtures/first_release.yaml"
TINY = [EXAMPLE / "spec.yaml", "--templates", EXAMPLE / "templates"]

BORROWER = """
    backends:
      guest:
        when: defined(GUEST)
        borrows: [host, cuda]
        errors: {unknown_target: no guest here}
"""
OFFLOAD = "-fopenmp -nogpulib -nogpuinc"
UNCLAIMED = {
    "OpenMP for NVPTX": "-fopenmp -nogpulib --offload-arch=sm_90 --offload-device-only",
    "OpenMP for AMD": f"{OFFLOAD} --offload-arch=gfx942 --offload-device-only",
    "SYCL": "-fsycl -Xclang -fsycl-is-device",
}


@pytest.fixture
def chosen(tool, run, tmp_path):
    """The target that a pass builds for, or else the error that its first call raises."""

    def preprocess(*flags):
        (tmp_path / "ask.cpp").write_text(
            "#include <atomsmith/detail/base/pass.hpp>\n"
            "#ifdef ATOMSMITH_DETAIL_TARGET\nATOMSMITH_DETAIL_TARGET\n"
            "#else\nATOMSMITH_DETAIL_NO_TARGET\n#endif\n"
        )
        return run(tool("clang++-19"), "-Igenerated/include", "-E", "-P", "-w", *flags, "ask.cpp").split()[-1]

    return preprocess


@pytest.fixture
def guest(tmp_path, copy_cpp):
    """Templates for a back end that takes everything from the host's."""
    folder = tmp_path / "mine/backends/guest"
    folder.mkdir(parents=True)
    copy_cpp("guest_backend.hpp", folder / "backend.hpp.j2")
    return folder


@pytest.mark.parametrize("options", [[], ["--single-header"]], ids=["headers", "single"])
def test_a_back_end_from_outside_runs(generate, compile_cpp, run, options):
    generate(*TINY, *options)
    compile_cpp("g++ -pthread -DTINY_PROCESSOR=1", f'#include "{EXAMPLE}/main.cpp"\n')
    assert run("./a.out") == "count 64000, highest 31.5\n"


def test_a_block_combiner_without_launch_is_a_build_error(generate, compile_cpp):
    generate(*TINY)
    compile_cpp("g++ -c", "combiner_without_launch.cpp")
    said = compile_cpp("g++ -c -DTINY_PROCESSOR=1", "combiner_without_launch.cpp", succeeds=False)
    assert "this_back_end_has_no_launch" in said


def test_explain_and_matrix_take_templates(atomsmith):
    options = ["--target", "tiny1", "--spec", *TINY]
    assert "cas_loop, __atomic_compare_exchange_n" in atomsmith("explain", "add", "i32", *options).stdout
    assert atomsmith("matrix", *options).stdout.startswith("tiny1 ")


def test_the_depfile_names_added_templates(generate, tmp_path):
    generate(*TINY, "--depfile", "out.d")
    templates = {str(path) for path in EXAMPLE.rglob("*.j2")}
    assert templates and templates <= set((tmp_path / "out.d").read_text().split())


def test_an_entry_without_a_folder_is_a_located_error(atomsmith):
    result = atomsmith("generate", EXAMPLE / "spec.yaml")
    assert result.exit_code == 2
    assert result.stderr.startswith(f"{EXAMPLE}/spec.yaml:5:3: a new back end needs the folder")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("plan.hpp.j2", None, "tiny lacks plan.hpp.j2"),
        ("more.hpp.j2", b"\n{% if %}", "more.hpp.j2:2: Expected an expression"),
        ("more.hpp.j2", b"\n\n{{ nothing }}", "more.hpp.j2:3: 'nothing' is undefined"),
        ("more.hpp.j2", b'{% include "gone.j2" %}', "more.hpp.j2:1: there is no template gone.j2"),
        ("more.hpp.j2", b"// caf\xe9", "more.hpp.j2: not UTF-8"),
        ("tiny_dialect.py", b"", "tiny_dialect.py: `DIALECT` must be"),
    ],
)
def test_a_mistake_in_an_added_folder_is_named(atomsmith, tmp_path, name, content, words):
    shutil.copytree(EXAMPLE / "templates", tmp_path / "mine")
    path = tmp_path / "mine/backends/tiny" / name
    path.unlink() if content is None else path.write_bytes(content)
    result = atomsmith("generate", EXAMPLE / "spec.yaml", "--templates", "mine")
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr


def test_a_dialect_gives_rows_a_key_and_a_spelling(atomsmith, write_spec, tmp_path):
    shutil.copytree(EXAMPLE / "templates", tmp_path / "mine")
    (tmp_path / "mine/backends/tiny/tiny_dialect.py").write_text(
        "from atomsmith.dialect import Dialect\nDIALECT = Dialect()\nDIALECT.spellings = ('code', 'amo')\n"
    )
    row = "backends: {tiny: {instructions: {add: {operation: add, types: u32, amo: amoadd.w}}}}"
    question = ["explain", "add", "u32", "--target", "tiny1", "--spec", write_spec(row, extends=TINY[0])]
    assert "native, amoadd.w" in atomsmith(*question, "--templates", "mine").stdout
    assert "unknown key `amo`" in atomsmith(*question, *TINY[1:]).stderr


def test_a_back_end_can_borrow_targets_and_claim_a_pass_first(
    generate, compile_cpp, write_spec, guest, chosen, run
):
    spec = write_spec(BORROWER)
    assert "guest" not in Plan(load_spec(spec, [guest.parents[1]])).backends
    generate(spec, "--templates", "mine", "--backends", "guest")
    assert chosen("-DGUEST", "-D__CUDA_ARCH__=900", "-D__CUDACC__") == "sm_90"
    compile_cpp("g++ -DGUEST", "borrowed_targets.cpp")
    run("./a.out")


def test_a_dropped_back_end_keeps_its_pass_from_the_others(generate, write_spec, guest, chosen):
    generate(write_spec(BORROWER + "    keep: {backends: [host]}"), "--templates", "mine")
    assert chosen("-DGUEST").endswith("generated_without_the_guest_back_end")
    cuda = ["-x", "cuda", "--cuda-device-only", "--offload-arch=sm_90", "-nogpuinc", "-nogpulib"]
    assert chosen(*cuda).endswith("generated_without_the_cuda_back_end")


@pytest.mark.parametrize("flags", UNCLAIMED.values(), ids=UNCLAIMED)
def test_a_device_pass_never_falls_to_another_back_end(generate, chosen, flags):
    generate("--backends", "cuda,hip,host")
    assert chosen(*flags.split()).startswith("atomsmith_error_")


@pytest.mark.parametrize("arch", ["sm_90", "gfx942"])
def test_host_code_builds_beside_offloading(tool, run, arch, copy_cpp):
    copy_cpp("host_beside_offloading.cpp", "use.cpp")
    offload = [*OFFLOAD.split(), f"--offload-arch={arch}", "-S", "-emit-llvm"]
    run(tool("clang++-19"), "-std=c++17", f"-I{get_include()}", *offload, "use.cpp")


@pytest.mark.parametrize(
    ("arch", "triple"), [("sm_90", "nvptx64-nvidia-cuda"), ("gfx942", "amdgcn-amd-amdhsa")]
)
def test_a_call_in_an_unclaimed_device_pass_is_a_build_error(generate, compile_cpp, tool, run, arch, triple):
    """The error comes when machine code is made, which for AMD is otherwise put off until the link."""
    generate(FIRST_RELEASE)
    to_ir = f"clang++-19 {OFFLOAD} --offload-arch={arch} --offload-device-only -S -emit-llvm -o device.ll"
    compile_cpp(to_ir, "unclaimed_pass.cpp")
    said = run(tool("clang++-19"), f"--target={triple}", "-nogpulib", "-S", "device.ll", succeeds=False)
    assert "no_back_end_serves_this_compiler_pass" in said


def test_a_fold_needs_an_integer_of_32_bits(problems):
    (problem,) = problems("backends: {cuda: {instructions: {add_64: {fold: redux.sync.add.u32}}}}")
    assert "on `i32` or `u32`" in problem


def test_an_inherited_fold_does_not_hold_a_row_to_its_types(load):
    spec = load("backends: {cuda: {instructions: {add_32: {types: u64, ptx: add.u64}}}}")
    assert spec.backends["cuda"].instructions["add_32"].types == ("u64",)


def test_a_host_update_of_any_type_and_spelling_keeps_its_operand(
    generate, compile_cpp, write_spec, tmp_path
):
    row = "{operation: add, types: [u128, f32, c32], code: '(*address + operand)'}"
    generate(write_spec(f"backends: {{host: {{instructions: {{mine: {row}}}}}}}"))
    table = (tmp_path / "generated/include/atomsmith/detail/backends/host/instructions.hpp").read_text()
    assert "keep_until_here(operand);" in table.partition("instruction::mine>")[2]
    compile_cpp("g++ -O2 -c", "wide_sums.cpp")
