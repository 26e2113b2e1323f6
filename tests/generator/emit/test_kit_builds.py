"""A user builds the generated tests. They pass the worked examples, and catch each false claim in a spec."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from codegen.toolchains import missing
from ruamel.yaml import YAML

EXAMPLES = Path(__file__).parents[3] / "examples/extending"
FALSE_CLAIMS = {
    "false_associative": {"result": "old - operand", "algebra": ["associative"]},
    "false_commutative": {"result": "2 * old + operand", "algebra": ["commutative"]},
    "false_idempotent": {"result": "old + operand", "algebra": ["idempotent"]},
    "false_identity": {"result": "old + operand", "identity": 1},
    "false_example": {
        "result": "old + operand",
        "examples": [{"type": "u32", "old": 1, "operand": 1, "new": 3}],
    },
    "false_instruction": {"result": "old + operand"},
}
MERGE = "::my::merge(old, operand)"
ONE = {"count": 1, "mean": 1, "m2": 0}
# A merge that is off by a little, which only a wide tolerance excuses.
ROUGH = {"result": {"moments": "T{old.count + operand.count, old.mean + 1.0001f * operand.mean, 0}"}}
STRUCT_CLAIMS = {
    "false_struct_law": {"result": {"moments": MERGE}, "algebra": ["idempotent"]},
    "false_struct_identity": {"result": {"moments": MERGE}, "identity": "T{1, 0, 0}"},
    "false_struct_example": {
        "result": {"moments": MERGE},
        "examples": [{"type": "moments", "old": ONE, "operand": ONE, "new": ONE}],
    },
    "rough": ROUGH | {"algebra": ["commutative"]},
    "tolerated": ROUGH | {"algebra": ["commutative"], "tolerance": 0.001},
}
WRONG_ROW = {
    "operation": "false_instruction",
    "types": ["u32"],
    "code": "__atomic_fetch_or(address, operand, order)",
}
EXPECTED_FAILURES = {
    *(f"laws of false_{law} on u32" for law in ("associative", "commutative", "idempotent", "identity")),
    "examples of false_example on u32",
    "values of false_instruction on u32",
    *(f"laws of {name} on moments" for name in ("false_struct_law", "false_struct_identity", "rough")),
    "examples of false_struct_example on moments",
}
EXPECTED_PASSES = {
    *(f"{check} of add_mod on u32" for check in ("examples", "atomicity", "laws")),
    *(f"{check} of hypot on f64" for check in ("examples", "laws")),
    *(f"{check} of enclose on box" for check in ("values", "atomicity", "laws")),
    *(f"{check} of merge on moments" for check in ("values", "examples", "atomicity", "laws")),
    "laws of tolerated on moments",
    "laws of mul on q16",
    "atomicity of add on e5m2",
}


def combined_spec():
    """One spec, since each build of the tests is slow."""
    yaml = YAML(typ="safe")
    operations = {name: claim | {"types": ["u32"]} for name, claim in FALSE_CLAIMS.items()}
    operations |= yaml.load(EXAMPLES / "operation/spec.yaml")["operations"]
    structs = yaml.load(EXAMPLES / "structs/spec.yaml")
    operations |= structs["operations"] | STRUCT_CLAIMS
    spec = {
        "version": 1,
        "extends": str(EXAMPLES / "types/spec.yaml"),
        "types": structs["types"],
        "operations": operations,
        "backends": {"host": {"instructions": {"wrong": WRONG_ROW}}},
        "keep": {"operations": [*operations, "add", "mul", "max"], "backends": ["cuda", "host"]},
    }
    return json.dumps(spec)


@pytest.fixture
def meson_and_catch2(tool, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    if toolchains := os.environ.get("ATOMSMITH_TOOLCHAINS"):
        monkeypatch.setenv("PKG_CONFIG_PATH", f"{toolchains}/base/share/pkgconfig", prepend=os.pathsep)
    if subprocess.run([tool("pkg-config"), "--atleast-version=3.4", "catch2"], check=False).returncode != 0:
        missing("Catch2 3")


def test_only_the_false_claims_fail(generate, meson_and_catch2, tool, run, tmp_path):
    (tmp_path / "my.yaml").write_text(combined_spec())
    generate("my.yaml", "-o", "out")
    options = [
        "-Dhip=disabled",
        "-Dtypes=u32,f64,q16,e5m2,box,moments",
        f"-Dcpp_args=-I{EXAMPLES / 'types'} -I{EXAMPLES / 'structs'}",
    ]
    run(tool("meson"), "setup", "build", "out/tests", *options)
    run("meson", "compile", "-C", "build", "test-host")
    run("build/programs/test-host", "--reporter", "xml", "--out", "report.xml", succeeds=False)

    cases = ElementTree.parse(tmp_path / "report.xml").iter("TestCase")
    results = {case.get("name"): case.find("OverallResult").get("success") for case in cases}
    assert {name for name, success in results.items() if success != "true"} == EXPECTED_FAILURES
    assert results.keys() >= EXPECTED_PASSES

    tool("nvcc")
    run("ninja", "-C", "build", "programs/cuda-q16.o", "programs/cuda-box.o")


def test_a_back_end_from_outside_needs_only_its_platform(generate, meson_and_catch2, tool, run, tmp_path):
    example = EXAMPLES / "new_backend"
    arguments = [example / "spec.yaml", "--templates", example / "templates", "-o", "out"]
    generate(*arguments)
    options = ["-Dcuda=disabled", "-Dhip=disabled", "-Dtypes=u32"]
    run(tool("meson"), "setup", "build", "out/tests", *options)
    assert "skipped: tiny" in run("meson", "test", "-C", "build", "--no-rebuild", "--verbose", "tiny")

    platforms = tmp_path / "out/tests/platforms"
    shutil.copytree(platforms / "host", platforms / "tiny")
    (platforms / "tiny/meson.build").write_text(
        "compiler = meson.get_compiler('cpp').cmd_array()\n"
        "for_tiny = compiler + ['-DTINY_PROCESSOR=1']\n"
        "toolchains += {'tiny': {'compile': for_tiny, 'linker': compiler, 'link': []}}\n"
    )
    generate(*arguments)
    run("meson", "setup", "--reconfigure", "build", "out/tests")
    assert re.search(
        r"cases: [1-9]\d* passed, 0 failed", run("meson", "test", "-C", "build", "--verbose", "tiny")
    )
