"""Turns the suites' samples into medians, ratios and verdicts, as text, Markdown and JSON."""

import json
import statistics
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

Verdict = Literal["met", "missed", "wrong", ""]

LEGEND = (
    "Figures are medians ± half the interquartile range, in microseconds unless the case names a unit. The "
    "ratio is the baseline's figure over atomsmith's, so higher is better, and a target is the least "
    "acceptable ratio. Where a baseline ran in several shapes, the fastest is shown."
)
COLUMNS = ("Case", "Updates", "atomsmith", "Baseline", "Time", "Ratio", "Target", "Verdict")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


@dataclass(frozen=True)
class Timing:
    name: str
    samples: list[float]
    shape: str = ""
    target: float = 0
    error: str = ""

    def median(self) -> float:
        return statistics.median(self.samples)

    def spread(self) -> float:
        low, _, high = statistics.quantiles(self.samples, method="inclusive")
        return (high - low) / 2 / self.median()

    def label(self) -> str:
        return f"{self.name} ({self.shape})" if self.shape else self.name

    def as_text(self) -> str:
        return f"WRONG: {self.error}" if self.error else f"{figure(self.median())} ±{self.spread():.1%}"

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | ({} if self.error else {"median": self.median(), "spread": self.spread()})


@dataclass(frozen=True)
class Row:
    case: "Case"
    ours: Timing
    baseline: Timing

    @property
    def ratio(self) -> float | None:
        return None if self.ours.error or self.baseline.error else self.baseline.median() / self.ours.median()

    @property
    def verdict(self) -> Verdict:
        if self.ratio is None:
            return "wrong"
        if not self.baseline.target:
            return ""
        return "met" if self.ratio >= self.baseline.target else "missed"

    def cells(self) -> tuple[str, ...]:
        return (
            self.case.name if self.ours.name == "atomsmith" else f"{self.case.name}: {self.ours.name}",
            f"{self.case.updates:,}" if self.case.updates else "",
            self.ours.as_text(),
            self.baseline.label(),
            self.baseline.as_text(),
            f"{figure(self.ratio)}x" if self.ratio else "",
            f"{self.baseline.target:.3g}x" if self.baseline.target else "",
            self.verdict,
        )

    def as_text(self) -> str:
        case, _, ours, baseline, theirs, ratio, target, verdict = self.cells()
        judgement = f", target {target} {verdict}" if target else ""
        return f"{case}: {ours} against {baseline} {theirs} = {ratio}{judgement}"


@dataclass(frozen=True)
class Case:
    name: str
    updates: int
    contenders: list[Timing]

    @staticmethod
    def from_json(record: dict[str, Any]) -> "Case":
        timings = [
            Timing(one["name"], one["samples"], one["shape"], one["target"], one["error"])
            for one in record["contenders"]
        ]
        return Case(record["name"], record["updates"], timings)

    def rows(self) -> list[Row]:
        """One for each baseline, in its fastest shape. A wrong shape is never hidden behind a right one."""
        ours, *baselines = self.contenders
        shapes: dict[str, list[Timing]] = {}
        for baseline in baselines:
            shapes.setdefault(baseline.name, []).append(baseline)
        return [
            Row(self, ours, min(timings, key=lambda timing: 0 if timing.error else timing.median()))
            for timings in shapes.values()
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "updates": self.updates,
            "contenders": [timing.as_json() for timing in self.contenders],
            "ratios": [
                {"baseline": row.baseline.label(), "ratio": row.ratio, "verdict": row.verdict}
                for row in self.rows()
            ],
        }


@dataclass
class Outcome:
    """What came of one suite."""

    name: str
    cases: list[Case] = field(default_factory=list)
    seconds: float = 0
    skipped: str = ""
    failure: str = ""

    def rows(self) -> list[Row]:
        return [row for case in self.cases for row in case.rows()]

    def succeeded(self) -> bool:
        return not self.failure and all(row.verdict != "wrong" for row in self.rows())

    def summary(self) -> str:
        if self.skipped:
            return f"skipped, {self.skipped}"
        verdicts = Counter(row.verdict for row in self.rows() if row.verdict)
        parts = [f"{len(self.cases)} cases in {self.seconds:.1f} s"]
        parts += [f"{count} {verdict}" for verdict, count in sorted(verdicts.items())]
        return ", ".join(parts + ([f"FAILED: {self.failure}"] if self.failure else []))


def machine_as_text(machine: dict[str, str | None]) -> str:
    return "; ".join(f"{part}: {description or 'none'}" for part, description in machine.items())


def table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def markdown(machine: dict[str, str | None], outcomes: list[Outcome]) -> str:
    blocks = ["# Benchmark results", machine_as_text(machine), LEGEND]
    blocks.append(table(("Suite", "Outcome"), [(outcome.name, outcome.summary()) for outcome in outcomes]))
    for outcome in outcomes:
        if outcome.cases:
            blocks += [
                f"## {outcome.name}",
                table(COLUMNS, [row.cells() for row in outcome.rows()]).replace("<", r"\<"),
            ]
    return "\n\n".join(blocks) + "\n"


def write(folder: Path, machine: dict[str, str | None], outcomes: list[Outcome]) -> None:
    suites = {
        outcome.name: {"summary": outcome.summary(), "cases": [case.as_json() for case in outcome.cases]}
        for outcome in outcomes
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(json.dumps({"machine": machine, "suites": suites}) + "\n")
    (folder / "results.md").write_text(markdown(machine, outcomes), encoding="utf-8")
