"""The worked examples of docs/extending.md: generated, compiled and run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples/extending"
PAGE = (ROOT / "docs/extending.md").read_text()
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
ANSWERS = {
    "operation": "residue 999747, length 8e+200\n",
    "structs": "height 126, mean 31.5, variance 341\n",
    "types": "sum 16, product 5.0625, largest 64\n",
    "backend": "pending aaaaaaaaaaaaaaaa\n",
    "keep": "remaining 0, highest 63\n",
}


@pytest.fixture
def generated(generate):
    """Generates each spec of an example, and returns the arguments that compile it."""

    def generate_example(name, *options):
        arguments = ["-std=c++17", f"-I{EXAMPLES / name}"]
        for spec in (EXAMPLES / name).glob("*.yaml"):
            generate(spec, "-o", spec.stem, *options)
            arguments.append(f"-I{spec.stem}/include")
        return [*arguments, EXAMPLES / name / "main.cpp"]

    return generate_example


@pytest.mark.parametrize("options", [[], ["--single-header"]], ids=["headers", "single"])
@pytest.mark.parametrize("name", ANSWERS)
def test_an_example_runs_on_the_host(generated, tool, run, name, options):
    run(tool("g++"), *WARNINGS, "-pthread", *generated(name, *options), "-o", "example")
    assert run("./example") == ANSWERS[name]


@pytest.mark.parametrize(
    ("name", "instruction"),
    [
        ("operation", r"atom\S*\.cas\.b64"),
        ("types", r"red\S*\.add\.u32"),
        ("structs", r"atom\S*\.max\.s32"),
        ("backend", r"atom\.relaxed\.cta\.global\.add\.u32"),
        ("keep", r"(atom|red)\S*\.max\.s32"),
    ],
)
def test_an_example_compiles_for_cuda(generated, tool, run, tmp_path, name, instruction):
    options = ["-x", "cu", "-arch=sm_90", "--Werror=all-warnings", "-ptx", "-o", "example.ptx"]
    run(tool("nvcc"), *options, *generated(name))
    assert re.search(instruction, (tmp_path / "example.ptx").read_text())


def test_the_added_instruction_is_emitted(generated, tool, run):
    compiler = tool("aarch64-linux-gnu-g++")
    assert "ldclr" in run(compiler, "-march=armv8.1-a", "-O1", "-S", "-o", "-", *generated("backend"))


def test_a_compile_error_in_a_formula_names_its_entry(generate, compile_cpp, write_spec):
    generate(write_spec("operations: {f: {result: {u32: old + operandd}}}"))
    said = compile_cpp("g++ -fsyntax-only", "#include <atomsmith/atomic.hpp>\n", succeeds=False)
    assert re.search(r"operations\.f\.result\.u32.*error.*operandd", said)


def test_the_page_shows_the_specs_that_are_tested():
    specs = [path.read_text() for path in EXAMPLES.glob("*/*.yaml")]
    shown = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    assert len(shown) == len(list(EXAMPLES.glob("*/main.cpp")))
    assert [text for text in shown if text not in specs] == []


def test_the_page_shows_what_explain_prints(atomsmith, monkeypatch):
    command, output = re.search(r"```console\n\$ atomsmith (.*?)\n(.*?)```", PAGE, re.DOTALL).groups()
    monkeypatch.chdir(EXAMPLES / "backend")
    assert atomsmith(*command.split()).stdout == output
