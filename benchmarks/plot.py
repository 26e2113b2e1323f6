"""Plots time against the number of addresses, from the suites `sweep` and `pytorch` in a results.json."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from report import Case

PLOTS = {
    "contention.svg": ("sweep", r"(.+), (\d+)", "addresses, chosen at random"),
    "scatter.svg": (
        "pytorch",
        r"(f32 sum|\w+ rows of \d+)(?:, int32 keys)?, uniform, (\d+)",
        "keys, chosen at random",
    ),
}
"""By file: the suite, a pattern for a case's panel and its number, and what that number is."""
TICKS = {1: "1", 16: "16", 256: "256", 1 << 12: "4K", 1 << 16: "64K", 1 << 20: "1M", 1 << 24: "16M"}

Curves = dict[str, dict[str, dict[int, float]]]


def curves_of(cases: list[Case], pattern: str) -> Curves:
    curves: Curves = defaultdict(lambda: defaultdict(dict))
    for case in cases:
        if match := re.fullmatch(pattern, case.name):
            for timing in (case.contenders[0], *(row.baseline for row in case.rows())):
                if not timing.error:
                    curves[match[1]][timing.name][int(match[2])] = timing.median()
    return curves


def draw(curves: Curves, title: str, label: str, path: Path) -> None:
    # Text stays text, and the same results give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "atomsmith"})
    figure = Figure(figsize=(5 * len(curves), 4), layout="constrained")
    figure.suptitle(title)
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for panel, (operation, contenders) in zip(panels, curves.items(), strict=True):
        for (name, times), style in zip(contenders.items(), ("o-", "s-", "^-", "kx--"), strict=False):
            panel.loglog(list(times), list(times.values()), style, markersize=4, label=name)
        ticks = [tick for tick in TICKS if tick <= max(max(times) for times in contenders.values())]
        panel.set_xticks(ticks, [TICKS[tick] for tick in ticks])
        panel.tick_params(axis="x", which="minor", bottom=False)
        panel.set(title=operation, xlabel=label)
        panel.grid(alpha=0.3)
        panel.legend()
    panels[0].set_ylabel("microseconds")
    figure.savefig(path, format="svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("folder", type=Path, help="where to write " + " and ".join(PLOTS))
    arguments = parser.parse_args()
    results = json.loads(arguments.results.read_text())
    for file, (suite, pattern, label) in PLOTS.items():
        cases = [Case.from_json(case) for case in results["suites"].get(suite, {}).get("cases", [])]
        if curves := curves_of(cases, pattern):
            draw(curves, results["machine"]["GPU"].split(",")[0], label, arguments.folder / file)


if __name__ == "__main__":
    main()
