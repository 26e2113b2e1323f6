"""Measures `atomsmith generate` from start-up to exit: the bundled spec, ten times its operations, and
specs that are past a limit. Exits with 1 if a target is missed.

    .venv/bin/python benchmarks/generator.py
"""

import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from driver import describe_machine
from report import table

from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec.document import MAX_BYTES, MAX_VALUES
from atomsmith.spec.files import read_chain
from atomsmith.spec.tree import Problems

RUNS = 5
HEAD = "version: 2\nextends: default\n"
ALIAS_BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
PAST_A_LIMIT = {
    "size": "#" * 4 * MAX_BYTES,
    "values": "a: [" + "0, " * 2 * MAX_VALUES + "]",
    "nesting": "a: " + "[" * 100_000,
    "aliases": ALIAS_BOMB,
    # The slowest refusal: the limit is passed only after the most that may be read.
    "aliases at the end of a full file": "b:\n" + f"- {'word ' * 5}\n" * (MAX_BYTES // 29) + ALIAS_BOMB,
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def tenfold_spec() -> str:
    """The bundled spec with nine more copies of each operation, and of their instructions and rewrites."""
    whole = read_chain(BUNDLED_SPEC, Problems())[0].plain()
    spec = {"version": 2} | json.loads(json.dumps(whole))
    operations, rewrites = dict(spec["operations"]), dict(spec["rewrites"])
    own_tables = [each["instructions"] for each in spec["backends"].values() if "instructions" in each]
    tables = [(each, dict(each)) for each in own_tables]
    for copy in range(2, 11):
        for name, entry in operations.items():
            unique = ("tag", "operator", "intrinsic", "offsets_pointers")
            spec["operations"][f"{name}_{copy}"] = {key: entry[key] for key in entry if key not in unique}
        for name, entry in rewrites.items():
            renamed = {key: [f"{op}_{copy}" for op in entry.get(key, [])] for key in ("operations", "using")}
            if entry["algorithm"] == "components":  # On a complex number it needs the operator.
                renamed["types"] = ["vector"]
            spec["rewrites"][f"{name}_{copy}"] = entry | renamed
        for target, rows in tables:
            for name, row in rows.items():
                if row["operation"] in operations:
                    target[f"{name}_{copy}"] = row | {"operation": f"{row['operation']}_{copy}"}
    return json.dumps(spec, indent=0).replace("NaN,", '".nan",').replace("NaN\n", '".nan"\n')


def run_once(spec: Path, expected_status: int, expected_words: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "atomsmith", "generate", str(spec), "-o", folder]
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            assert process.stdout is not None
            said = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) != expected_status or expected_words not in said:
        sys.exit(f"unexpected outcome for {spec.name}:\n{said}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_maxrss * unit / 1e6)


def measure(text: str, expected_status: int, expected_words: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "spec.yaml")
        spec.write_text(text, encoding="utf-8")
        costs = [run_once(spec, expected_status, expected_words) for _ in range(RUNS + 1)][1:]
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def main() -> int:
    bundled = measure(BUNDLED_SPEC.read_text(encoding="utf-8"), 0, "written")
    tenfold = measure(tenfold_spec(), 0, "written")
    is_linear = tenfold.seconds <= 10 * bundled.seconds and tenfold.megabytes <= 10 * bundled.megabytes
    rows = [
        ("Bundled spec", bundled, "under 1 s", bundled.seconds < 1),
        ("Ten times the operations", tenfold, "at most 10x each", is_linear),
    ]
    for name, body in PAST_A_LIMIT.items():
        cost = measure(HEAD + body, 2, "limit")
        is_cheap = cost.seconds < 2 and cost.megabytes < 200
        rows.append((f"Refusing a spec past the limit: {name}", cost, "under 2 s, 200 MB", is_cheap))

    lines = [
        (name, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", target if met else f"{target}, **missed**")
        for name, cost, target, met in rows
    ]
    print(table(("Case", "Seconds", "Peak MB", "Target"), [*lines]))
    print(f"\n*Measured on: {describe_machine()['CPU']}; Python {platform.python_version()}.*")
    return 0 if all(met for *_, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
