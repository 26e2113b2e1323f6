"""Plots time against contention from the sweep suite's part of a results.json."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("svg", type=Path)
    arguments = parser.parse_args()
    results = json.loads(arguments.results.read_text())
    cases = results["suites"].get("sweep", {}).get("cases")
    if not cases:
        parser.error(f"{arguments.results} holds no results of the sweep suite")

    curves: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for case in cases:
        operation, addresses = case["name"].rsplit(", ", 1)
        for contender in case["contenders"]:
            if not contender["error"]:
                curves[operation][contender["name"]][int(addresses)] = contender["median"]

    # Text stays text, and the same results give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "atomsmith"})
    figure = Figure(figsize=(5 * len(curves), 4), layout="constrained")
    figure.suptitle(f"{cases[0]['updates']:,} updates on {results['machine']['GPU'].split(',')[0]}")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for panel, (operation, contenders) in zip(panels, curves.items(), strict=True):
        for (name, times), style in zip(contenders.items(), ("o-", "s-", "^-", "kx--"), strict=False):
            panel.loglog(list(times), list(times.values()), style, markersize=4, label=name)
        panel.set_xticks([1, 16, 256, 4096, 65536, 1048576], ["1", "16", "256", "4K", "64K", "1M"])
        panel.tick_params(axis="x", which="minor", bottom=False)
        panel.set(title=operation, xlabel="addresses, chosen at random")
        panel.grid(alpha=0.3)
        panel.legend()
    panels[0].set_ylabel("microseconds")
    figure.savefig(arguments.svg, format="svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
