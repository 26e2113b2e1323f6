"""Writes the figures of one or more results.json into the manual.

A page marks a table with `<!-- figures: NAME -->` and `<!-- end of figures -->`. figures.py says what is
in it. A table whose suites are not among the results is left as it is. python_calls.py writes a finished
table, python.md, which may be given too.
"""

import argparse
import json
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from figures import TABLES, Line
from report import Case, Row, figure, table

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end of figures -->)", re.DOTALL)
FINISHED = ("python",)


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
            rows = [row for case in suite["cases"] for row in Case.from_json(case).rows()]
            if wrong := [row.case.name for row in rows if row.verdict == "wrong"]:
                raise SystemExit(f"{file}: {name} has a wrong result in {wrong[0]}")
            if rows:
                suites[name] = Suite(rows, results["machine"])
    return suites


def rows_of(line: Line, baseline: str, suites: dict[str, Suite]) -> list[Row]:
    rows = [
        row
        for name in line.suites.split()
        for row in suites[name].rows
        if re.fullmatch(line.cases, row.case.name) and baseline in ("", row.baseline.name)
    ]
    if not rows:
        raise SystemExit(f"no case of {line.suites} matches {line.cases} against {baseline}")
    return rows


def span(values: Iterable[float], unit: str = "") -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(figure(value) + unit for value in (ordered[0], ordered[-1])))


def cells(line: Line, unit: str, suites: dict[str, Suite]) -> tuple[str, ...]:
    rows = {called: rows_of(line, baseline, suites) for baseline, called in line.against.items()}
    power = -1 if unit == "bytes" else 1
    ratios = [
        f"{span(((row.ratio or 0) ** power for row in own), 'x')} {called}" for called, own in rows.items()
    ]
    ours = span(row.ours.median() for own in rows.values() for row in own)
    return (line.label, ours, "; ".join(ratios), *filter(None, [line.why]))


def text_of(name: str, suites: dict[str, Suite]) -> str | None:
    wanted = TABLES[name]
    used = {suite for line in wanted.lines for suite in line.suites.split()}
    if not used <= suites.keys():
        return None
    body = [cells(line, wanted.unit, suites) for line in wanted.lines]
    header = ("Work", f"atomsmith, {wanted.unit}", "Size" if wanted.unit == "bytes" else "Speed", "Why")
    machines = {
        suites[suite].machine["GPU" if wanted.on_gpu else "CPU"].split(", driver")[0] for suite in used
    }
    return f"{table(header[: len(body[0])], body)}\n\n*Measured on: {'; '.join(sorted(machines))}.*"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    files = parser.parse_args().results
    finished = {file.stem: file.read_text(encoding="utf-8").strip() for file in files if file.suffix == ".md"}
    if unknown := finished.keys() - FINISHED:
        parser.error(f"no finished table is named {min(unknown)}; there is only {FINISHED[0]}")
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
