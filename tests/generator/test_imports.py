"""Imports go one way: spec, plan, emit, cli. `arrays` needs none of them for the bundled spec."""

import ast
import sys
from pathlib import Path

import atomsmith

PACKAGE = Path(atomsmith.__file__).parent
SHARED = ["resources", "errors", "model", "dialect"]
STAGES = ["spec", "plan", "emit", "cli"]
LOWEST_FIRST = [*SHARED, *STAGES, "arrays", "__init__", "__main__"]


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text())):
        names = []
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        yield from (name.split(".")[1] for name in names if name.startswith("atomsmith."))


def test_no_part_imports_a_later_one():
    imports = {
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), part)
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
    }
    assert ("emit", "plan") in imports
    assert [pair for pair in imports if LOWEST_FIRST.index(pair[1]) > LOWEST_FIRST.index(pair[0])] == []


def test_arrays_loads_no_stage_for_the_bundled_spec(run, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE.parent))
    script = "import sys, atomsmith.arrays as a; a._headers.headers_of(None); print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", script).split())
    assert "atomsmith.arrays" in loaded
    assert loaded.isdisjoint([*(f"atomsmith.{stage}" for stage in STAGES), "jinja2", "pydantic", "ruamel"])
