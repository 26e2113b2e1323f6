"""Measures `atomsmith generate` from start-up to exit: the bundled spec, ten times its operations, and
specs that are past a limit. Exits with 1 if a target is missed.

    .venv/bin/python benchmarks/generator.py [--runs N] [--json FILE]
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from driver import describe_machine
from report import table

from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec.document import MAX_BYTES, MAX_VALUES
from atomsmith.spec.files import read_chain
from atomsmith.spec.tree import Problems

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
    cpu_seconds: float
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
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def measure(text: str, runs: int, expected_status: int, expected_words: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "spec.yaml")
        spec.write_text(text, encoding="utf-8")
        costs = [run_once(spec, expected_status, expected_words) for _ in range(runs + 1)][1:]
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        max(cost.megabytes for cost in costs),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=5, help="times are the median of this many runs")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    options = parser.parse_args()

    bundled = measure(BUNDLED_SPEC.read_text(encoding="utf-8"), options.runs, 0, "written")
    tenfold = measure(tenfold_spec(), options.runs, 0, "written")
    rows = [
        ("bundled spec", bundled, "under 1 s", bundled.seconds < 1),
        (
            "ten times the operations",
            tenfold,
            "at most 10x each",
            tenfold.seconds <= 10 * bundled.seconds and tenfold.megabytes <= 10 * bundled.megabytes,
        ),
    ]
    for name, body in PAST_A_LIMIT.items():
        cost = measure(HEAD + body, options.runs, 2, "limit")
        rows.append(
            (
                f"refusing a spec past the limit: {name}",
                cost,
                "under 2 s, 200 MB",
                cost.seconds < 2 and cost.megabytes < 200,
            )
        )

    lines = [
        (
            name.capitalize(),
            f"{cost.seconds:.2f}",
            f"{cost.megabytes:.0f}",
            target if met else f"{target}, **missed**",
        )
        for name, cost, target, met in rows
    ]
    text = table(("Case", "Seconds", "Peak MB", "Target"), [*lines])
    text += f"\n\n*Measured on: {describe_machine()['CPU']}; Python {platform.python_version()}.*"
    print(text)
    if options.json:
        options.json.write_text(
            json.dumps({name: asdict(cost) for name, cost, _, _ in rows}, indent=2) + "\n"
        )
    return 0 if all(met for *_, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
