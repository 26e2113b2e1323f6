"""Writes the figures of one or more results.json into the manual.

A page marks a table with `<!-- figures: NAME -->` and `<!-- end of figures -->`. figures.py says what is
in it. A table whose suites are not among the results is left as it is. A file NAME.md is a finished table,
as generator.py and python_calls.py write it.
"""

import argparse
import json
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from figures import TABLES, Line
from report import Case, Row, Timing, figure, table

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end of figures -->)", re.DOTALL)
OTHER_MISSES = "other-misses"
"""The table of every missed target that no other table shows."""
FINISHED = ("generator", "python")


@dataclass(frozen=True)
class Suite:
    rows: list[Row]
    machine: dict[str, str]


def read(files: Iterable[Path]) -> dict[str, Suite]:
    """Of two files with one suite, the later wins."""
    suites = {}
    for file in files:
        results = json.loads(file.read_text(encoding="utf-8"))
        for name, suite in results["suites"].items():
            rows = [row for case in suite["cases"] for row in as_case(case).rows()]
            if wrong := [row.case.name for row in rows if row.verdict == "wrong"]:
                raise SystemExit(f"{file}: {name} has a wrong result in {wrong[0]}")
            if rows:
                suites[name] = Suite(rows, results["machine"])
    return suites


def as_case(record: dict[str, Any]) -> Case:
    timings = [
        Timing(one["name"], one["samples"], one["shape"], one["target"], one["error"])
        for one in record["contenders"]
    ]
    return Case(record["name"], record["updates"], timings)


def rows_of(line: Line, suites: dict[str, Suite]) -> list[Row]:
    rows = [
        row
        for name in line.suites.split()
        for row in suites[name].rows
        if re.fullmatch(line.cases, row.case.name) and line.baseline in ("", row.baseline.name)
    ]
    if not rows:
        raise SystemExit(f"no case of {line.suites} matches {line.cases} against {line.baseline}")
    return rows


def span(values: Iterable[float], unit: str = "") -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(figure(value) + unit for value in (ordered[0], ordered[-1])))


def cells(label: str, rows: list[Row], baseline: str = "") -> tuple[str, ...]:
    targets = sorted({row.baseline.target for row in rows} - {0})
    verdict = " to ".join(dict.fromkeys(f"{target:.3g}x" for target in targets[:1] + targets[-1:]))
    if missed := sum(row.verdict == "missed" for row in rows):
        verdict += ", **missed**" + (f" in {missed} of {len(rows)}" if len(rows) > 1 else "")
    times = span(row.ours.median() for row in rows)
    return (
        label,
        times,
        baseline or rows[0].baseline.name,
        span((row.ratio or 0 for row in rows), "x"),
        verdict,
    )


def caption(names: Iterable[str], suites: dict[str, Suite], on_gpu: bool) -> str:
    machines = {suites[name].machine["GPU" if on_gpu else "CPU"].split(", driver")[0] for name in names}
    return f"*Measured on: {'; '.join(sorted(machines))}.*"


def text_of(name: str, suites: dict[str, Suite]) -> str | None:
    header = ("Case", "atomsmith", "Against", "Ratio", "Target")
    is_there = {
        title: all(suite in suites for line in one.lines for suite in line.suites.split())
        for title, one in TABLES.items()
    }
    if name == OTHER_MISSES:
        if not all(is_there.values()):
            return None
        shown = [row for one in TABLES.values() for line in one.lines for row in rows_of(line, suites)]
        missed = [row for suite in suites.values() for row in suite.rows if row.verdict == "missed"]
        rest = [cells(row.case.name, [row]) for row in missed if row not in shown]
        return table(header, rest) if rest else "The tables above hold every target that was missed."
    if not is_there[name]:
        return None
    wanted = TABLES[name]
    body = [cells(line.label, rows_of(line, suites), line.called) for line in wanted.lines]
    header = (header[0], f"atomsmith, {wanted.unit}", *header[2:])
    columns = len(header) if wanted.with_targets else len(header) - 1
    used = (suite for line in wanted.lines for suite in line.suites.split())
    text = table(header[:columns], [row[:columns] for row in body])
    return f"{text}\n\n{caption(used, suites, wanted.on_gpu)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    files = parser.parse_args().results
    finished = {file.stem: file.read_text(encoding="utf-8").strip() for file in files if file.suffix == ".md"}
    if unknown := finished.keys() - FINISHED:
        parser.error(f"no finished table is named {min(unknown)}; there are {' and '.join(FINISHED)}")
    suites = read(file for file in files if file.suffix != ".md")

    def filled(block: re.Match[str]) -> str:
        text = finished.get(block[2]) if block[2] in FINISHED else text_of(block[2], suites)
        print(f"{block[2]}: {'left as it is' if text is None else 'written'}")
        return block[0] if text is None else f"{block[1]}{text}\n{block[3]}"

    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    texts = {page: BLOCK.sub(filled, page.read_text(encoding="utf-8")) for page in pages}
    for page, text in texts.items():
        page.write_text(text, encoding="utf-8")
    for plot in (plot for file in files for plot in file.parent.glob("*.svg")):
        shutil.copyfile(plot, ROOT / "docs" / plot.name)


if __name__ == "__main__":
    main()
